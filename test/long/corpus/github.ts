/** GitHub's API: the trial of any spec, then search, start-up, and a generated project. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { node, npm } from './programs.js';
import { report } from './report.js';
import labelled from './requests/github.json' with { type: 'json' };
import { countFound } from './search.js';
import { ROOT, withSession } from './session.js';
import { trialOf } from './trial.js';

const LEAST_FOUND = 27;
const LARGEST_LIST = 3500;
const STARTS = 15;

const LOAD_ALL = `
  const { api } = await import('./generated/github/operations.js');
  const { createGithubClient } = await import('./generated/github/client.js');
  createGithubClient();
  console.log((await Promise.all(Object.keys(api.operations).map((key) => api.loadValidators(key)))).length);`;

export async function tryGitHub(file: string, seed: string): Promise<boolean> {
  console.log("\nGitHub's API");
  const isSound = report([{ name: 'github', ...(await trialOf(file, seed)) }]);

  const flags = ['--spec', file, '--allow-writes'];
  const { listBytes, found, moreFound } = await withSession(flags, async (session) => ({
    listBytes: Buffer.byteLength(JSON.stringify(session.tools)),
    found: await countFound(session, labelled.requests),
    moreFound: await countFound(session, labelled.moreRequests),
  }));
  console.log(`Tool list: ${listBytes} bytes`);
  console.log(
    `In the first five: ${found} of ${labelled.requests.length}; second set: ${moreFound} of ${labelled.moreRequests.length}`,
  );

  const [cached, builtIn] = await medianStarts([flags, ['lax']]);
  console.log(`Second start, ms: ${cached}; a built-in overlay: ${builtIn}`);

  const project = join(homedir(), 'github');
  await node([join(ROOT, 'dist/cli.js'), 'init', '--spec', file, project], ROOT);
  await npm(['install'], project);
  await npm(['test'], project);
  const loaded = await node(['--import', 'tsx', '--input-type', 'module', '--eval', LOAD_ALL], project);
  console.log(
    `Its project installs, type-checks and passes its test; operations whose validators load: ${loaded.trim()}`,
  );
  return isSound && found >= LEAST_FOUND && listBytes < LARGEST_LIST;
}

/** In turns, so that a busy machine slows each alike. */
async function medianStarts(commands: string[][]): Promise<number[]> {
  const times = commands.map((): number[] => []);
  for (let round = 0; round < STARTS; round++) {
    for (const [index, args] of commands.entries())
      times[index].push((await withSession(args, async () => ({}))).startMs);
  }
  return times.map((all) => all.sort((one, other) => one - other)[STARTS >> 1]);
}
