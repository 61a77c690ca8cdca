/** specgate against its peers. */
import assert from 'node:assert';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkedGet, checkedList, keepWorking, LONG_WARM_UP, type Load, measureLoads, succeed } from './calls.js';
import {
  builtIn,
  type Contender,
  openHttp,
  openStdio,
  orvalGenerate,
  specgate,
  specgateGenerate,
  startExecutor,
} from './contenders.js';
import type { Bench, Measure, Target } from './report.js';
import { interleave, mapSamples, milliseconds, repeat } from './sampling.js';
import type { Session } from './sessions.js';
import { type Command, program, type Workshop } from './workshop.js';

const ROUND_MS = 400;
const FLOOD_ROWS = 200_000;
const LONGEST_FLOOD_MS = 10_000;

export const sideBySide: Record<string, Measure> = {
  async start(bench) {
    const contenders = [...(await bench.listContenders()), ...chooseOverlays(bench)];
    const samples = await onFreshServers(bench, contenders, bench.rounds, async (session, startMs, { get }) => [
      startMs,
      startMs + (await milliseconds(() => checkedGet(session, get))),
    ]);
    bench.report.compare(
      'Spawn to `tools/list`, ms',
      mapSamples(samples, ([ms]) => ms),
      { atMost: 0.33 },
    );
    bench.report.compare(
      "Spawn to the first call's answer, ms",
      mapSamples(samples, ([, ms]) => ms),
      { atMost: 0.45 },
    );
  },

  async cold(bench) {
    const cache = locateCache(bench.workshop);
    const contenders = await bench.listContenders();
    const forget = (kept?: string) => () => {
      for (const name of readdirSync(cache)) if (name !== kept) rmSync(join(cache, name), { recursive: true });
    };
    const time = (among: Contender[], prepare: () => void) =>
      onFreshServers(bench, among, 3, async (_, startMs) => startMs, prepare);
    const onNewSpec = await time(contenders, forget('code'));
    bench.report.compare('The first start on a new spec, ms', onNewSpec, { atMost: 0.8 });
    const ours = contenders.filter(({ name }) => name === 'specgate');
    bench.report.compare('The first start after installing, ms', await time(ours, forget()));
  },

  serial: throughput('stdio', 'one at a time', openStdio, 1, { atLeast: 1.5 }),
  parallel: throughput('stdio', '16 at once', openStdio, 16, { atLeast: 2.2 }),
  http: throughput('HTTP', '16 at once', openHttp, 16, { atLeast: 2.5 }),

  async memory(bench) {
    const samples = await onFreshServers(bench, await bench.listContenders(), 3, async (session, _, { get }) => {
      const readAtRest = () => sleep(300).then(() => session.megabytes('VmRSS'));
      const idle = await readAtRest();
      await keepWorking(() => checkedGet(session, get), { calls: 10, ms: 10_000 });
      return [idle, await readAtRest()];
    });
    bench.report.compare(
      'Idle memory, MB',
      mapSamples(samples, ([idle]) => idle),
      { atMost: 0.8 },
    );
    bench.report.compare(
      'Idle memory after 10 calls, MB',
      mapSamples(samples, ([, used]) => used),
    );
  },

  async stall({ workshop, report, rounds }) {
    const server = specgate('--spec', workshop.spec);
    const session = await openHttp(workshop, server);
    const read = () => checkedGet(session, server.get);
    await keepWorking(read, { ms: 500 });
    // The upstream builds a list when it is first asked for it, and would itself keep the small calls waiting.
    await checkedList(session, 15_000);
    async function findLongestWait() {
      let [isDone, longest] = [false, 0];
      const large = checkedList(session, 15_000).finally(() => {
        isDone = true;
      });
      while (!isDone) longest = Math.max(longest, await milliseconds(read));
      return large.then(() => longest);
    }
    const samples = new Map([['specgate', await repeat(rounds, findLongestWait)]]);
    report.compare("Another caller's longest wait during a 15 MB answer, ms", samples, { under: 50 });
  },

  async script({ workshop, report, rounds, isChosen }) {
    const servers = {
      specgate: ['run_read_script', () => openStdio(workshop, specgate('--spec', workshop.spec, '--scripts'))],
      executor: ['execute', () => startExecutor(workshop)],
    } as const;
    const loads = new Map<string, Load>();
    for (const [name, [tool, open]] of Object.entries(servers).filter(([name]) => isChosen(name))) {
      const session = await open();
      let serial = 1_000_000;
      const work = async () =>
        assert((await succeed(session, tool, { code: `return ${++serial} + 1` })).includes(`${serial + 1}`));
      loads.set(name, { work, cpuMs: session.cpuMs });
    }
    const { clock, cpu } = await measureLoads(loads, { warmUp: { calls: 300, ms: 2000 }, rounds, roundMs: ROUND_MS });
    report.compare('A trivial script, warm, ms', clock, { atMost: 1 });
    report.compare('Its CPU time, ms', cpu);
  },

  async generate({ workshop, report, isChosen }) {
    const { home, node24, github } = workshop;
    const trial = (name: string, command: () => Command, client: string) => async () => {
      const ms = await milliseconds(() => workshop.run(command()));
      assert(readFileSync(join(home, name, client), 'utf8').includes('/rate_limit'));
      return ms / 1000;
    };
    const trials = Object.entries({
      specgate: trial('ours', () => specgateGenerate(workshop, node24, 'ours', github), 'generated/api/routes.ts'),
      orval: trial('theirs', () => orvalGenerate(workshop, 'theirs', github), 'src/http-client.ts'),
    });
    const samples = await interleave(
      trials.filter(([name]) => isChosen(name)),
      1,
    );
    report.compare("Generating from GitHub's spec, s", samples, { atMost: 0.5 });
  },

  async flood({ workshop, report, listContenders }) {
    const listers = (await listContenders()).filter(({ list }) => list);
    const samples = await interleave(
      listers.map((one) => [one.name, () => readPeakInFlood(workshop, one)]),
      1,
    );
    report.compare('Peak memory when an upstream sends 200 MB, MB', samples, { under: 150 });
  },

  async client({ workshop: { run, upstream }, report }) {
    const trial = (kind: string) => async () =>
      Number((await run([process.execPath, program('typed-client.mjs'), kind, upstream])).stdout);
    const samples = await interleave(
      Object.entries({ specgate: trial('specgate'), 'openapi-fetch': trial('plain') }),
      3,
    );
    report.compare("Typed client's time per call, µs", samples, { atMost: 1 });
  },
};

const locateCache = ({ home }: Workshop) => join(home, '.cache/specgate');
const chooseOverlays = ({ workshop, isChosen }: Bench) => builtIn(workshop).filter(({ name }) => isChosen(name));

/** The first start of each is not counted. It fills the file cache, and specgate's caches of the spec and of its code. */
async function onFreshServers<Reading>(
  { workshop }: Bench,
  contenders: Contender[],
  rounds: number,
  read: (session: Session, startMs: number, contender: Contender) => Promise<Reading>,
  prepare?: () => void,
) {
  const trial = (contender: Contender) => async () => {
    prepare?.();
    const started = performance.now();
    const session = await openStdio(workshop, contender);
    const startMs = performance.now() - started;
    assert(session.tools.includes(contender.get('')[0]), `${contender.name} lists ${session.tools}`);
    return read(session, startMs, contender).finally(session.close);
  };
  for (const contender of contenders) {
    const uncounted = await openStdio(workshop, contender);
    await checkedGet(uncounted, contender.get);
    await uncounted.stop();
    if (contender.name === 'specgate') assert.notDeepEqual(readdirSync(join(locateCache(workshop), 'code')), []);
  }
  return interleave(
    contenders.map((contender) => [contender.name, trial(contender)]),
    rounds,
  );
}

function throughput(transport: string, manner: string, open: typeof openStdio, width: number, target: Target): Measure {
  return async (bench) => {
    const { workshop, report, rounds } = bench;
    const loads = new Map<string, Load>();
    for (const contender of [...(await bench.listContenders()), ...(width === 1 ? chooseOverlays(bench) : [])]) {
      const session = await open(workshop, contender);
      // Python has no optimising compiler to wait for.
      const pace = contender.name === 'fastmcp' ? { warmUp: { calls: 100, ms: 1000 } } : {};
      loads.set(contender.name, { work: () => checkedGet(session, contender.get), cpuMs: session.cpuMs, pace });
    }
    const { clock, cpu } = await measureLoads(loads, { warmUp: LONG_WARM_UP, rounds, roundMs: ROUND_MS, width });
    report.compare(
      `${transport} calls a second, ${manner}`,
      mapSamples(clock, (ms) => 1000 / ms),
      target,
    );
    report.compare(
      'CPU time for each of these calls, µs',
      mapSamples(cpu, (ms) => ms * 1000),
    );
  };
}

/** Up to the end of the answer, whatever that is. The answer is too long to keep. */
async function readPeakInFlood(workshop: Workshop, contender: Contender) {
  const session = await openStdio(workshop, contender);
  const { stdout } = session.child;
  assert(session.tools.includes(contender.list(0)[0]), `${contender.name} lists ${session.tools}`);
  const lastChunk = new Promise((done) =>
    stdout.removeAllListeners('data').on('data', (chunk) => chunk.includes('\n') && done(String(chunk))),
  );
  const end = await Promise.race([session.call(...contender.list(FLOOD_ROWS)), lastChunk, sleep(LONGEST_FLOOD_MS)]);
  if (contender.name === 'specgate') assert.match(end, /RESPONSE_TOO_LARGE/);
  const peak = session.megabytes('VmHWM');
  await session.close();
  return peak;
}
