/** Proves that the tests can fail. `npm run test:mutation [PART_OF_A_PATH]` lists the mutants that no test notices. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Mutant, mutantsOf } from './mutants.js';

const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`);

/** Leaves out the files that only drive the executable. */
function testsOf(area: string) {
  const importsSource = (text: string) => text.includes(`/${area}/`) || !text.includes('support/executable');
  return filesIn(`test/${area}`).filter(
    (file) => file.endsWith('.test.ts') && importsSource(readFileSync(file, 'utf8')),
  );
}

/** The folders of src/ that guard something. The tests in the same folder of test/ judge each. */
const AREAS = [
  { name: 'policy' },
  { name: 'payments' },
  { name: 'store' },
  { name: 'privacy' },
  { name: 'audit' },
  { name: 'http' },
  // The rest of this overlay is tested through the executable, which holds no mutant.
  { name: 'overlays/taskmarket', only: /\/(cli-output|award|reclaim|task-rules)\.ts$/ },
];

const home = mkdtempSync(join(tmpdir(), 'specgate-mutation-'));

async function startTester(tests: string[]) {
  const env = { ...process.env, HOME: home, USERPROFILE: home };
  const child = fork(join(import.meta.dirname, 'tester.ts'), tests, {
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exit = once(child, 'exit').then(() => ['crashed']);
  const answer = async () => (await Promise.race([once(child, 'message'), exit]))[0];
  await answer();
  return {
    stop: () => child.kill('SIGKILL'),
    async judge(mutant: Mutant | undefined, limitMs: number) {
      const limit = setTimeout(this.stop, limitMs);
      child.send({ mutant });
      return answer().finally(() => clearTimeout(limit));
    },
  };
}

for (const { name, only = /(?<!\.d)\.ts$/ } of AREAS) {
  const files = filesIn(`src/${name}`).filter((file) => only.test(file));
  const mutants = files.filter((file) => file.includes(process.argv[2] ?? '')).flatMap(mutantsOf);
  if (mutants.length === 0) continue;
  const tests = testsOf(name);
  let tester = await startTester(tests);
  const started = performance.now();
  if ((await tester.judge(undefined, 600_000)) !== 'survived') {
    tester.stop();
    throw new Error(`The tests of ${name} fail with no mutant. Mend them first.`);
  }
  const limitMs = 5 * (performance.now() - started) + 20_000;

  const verdicts = { killed: 0, crashed: 0, survived: 0 };
  for (const mutant of mutants) {
    const verdict: keyof typeof verdicts = await tester.judge(mutant, limitMs);
    verdicts[verdict]++;
    if (verdict === 'crashed') tester = await startTester(tests);
    const change = `${mutant.was.replace(/\s+/g, ' ').slice(0, 80)}  ->  ${mutant.becomes}`;
    if (verdict !== 'killed') console.log(`${verdict} ${mutant.file}:${mutant.line}  ${change}`);
  }
  tester.stop();
  const noticed = mutants.length - verdicts.survived;
  console.log(
    `${name}: ${noticed} of ${mutants.length} mutants noticed, ${verdicts.crashed} of them by a hang or a crash`,
  );
}
rmSync(home, { recursive: true, force: true });
