/** specgate against its peers: one measure for each row of the table. */
import assert from 'node:assert';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Contender, orvalGenerate } from './contenders.js';
import { interleave, milliseconds, type Samples } from './sampling.js';
import { overHttp, overStdio, type Session } from './sessions.js';
import { CLI, type Command, program, type Workshop } from './workshop.js';

export interface Measure {
  readonly title: string;
  /** `under` is a figure. The others are ratios to the best peer. */
  readonly target?: { atMost: number } | { atLeast: number } | { under: number };
  take(workshop: Workshop, contenders: Contender[], rounds: number): Promise<Samples>;
}

export const WARM_UP = { calls: 3000, ms: 6000 };
const ROUND = { calls: Number.POSITIVE_INFINITY, ms: 500 };
const FLOOD_ROWS = 200_000;

export const measures: Record<string, Measure> = {
  start: {
    title: 'Spawn to `tools/list`, ms',
    target: { atMost: 0.4 },
    take: (workshop, contenders, rounds) =>
      onFreshServers(workshop, contenders, rounds + 2, async (_, startMs) => startMs),
  },
  cold: {
    title: 'The same with no cache, as on a first start, ms',
    take(workshop, contenders) {
      const forget = () => rmSync(join(workshop.home, '.cache/specgate'), { recursive: true, force: true });
      return onFreshServers(workshop, contenders, 3, async (_, startMs) => startMs, forget);
    },
  },
  first: {
    title: "Spawn to the first call's answer, ms",
    take: (workshop, contenders, rounds) =>
      onFreshServers(
        workshop,
        contenders,
        rounds,
        async (session, startMs, { get }) => startMs + (await milliseconds(() => checkedGet(session, get))),
      ),
  },
  serial: { title: 'stdio calls a second, one at a time', target: { atLeast: 1.5 }, take: throughput(stdioOf, 1) },
  parallel: { title: 'stdio calls a second, 16 at once', target: { atLeast: 2 }, take: throughput(stdioOf, 16) },
  http: { title: 'HTTP calls a second, 16 at once', target: { atLeast: 3 }, take: throughput(httpOf, 16) },
  memory: {
    title: 'Idle memory, MB',
    target: { atMost: 0.8 },
    take: (workshop, contenders) =>
      onFreshServers(workshop, contenders, 3, (session) => sleep(300).then(() => session.megabytes('VmRSS'))),
  },
  used: {
    title: 'Idle memory after 10 calls, MB',
    take: (workshop, contenders) =>
      onFreshServers(workshop, contenders, 3, async (session, _, { get }) => {
        await callsPerSecond(session, get, 1, { calls: 10, ms: 10_000 });
        await sleep(300);
        return session.megabytes('VmRSS');
      }),
  },
  generate: {
    title: "Generating from GitHub's spec, s",
    target: { atMost: 0.5 },
    take(workshop, contenders) {
      const { home, node24, github } = workshop;
      let runs = 0;
      const trial = (commandOf: (name: string) => Command, client: string) => async () => {
        const name = `github-${runs++}`;
        const ms = await milliseconds(() => workshop.run(commandOf(name)));
        assert(readFileSync(join(home, name, client), 'utf8').includes('/rate_limit'));
        return ms / 1000;
      };
      const trials = Object.entries({
        specgate: trial((name) => specgateGenerate(workshop, node24, name, github), 'generated/api/routes.ts'),
        orval: trial((name) => orvalGenerate(workshop, name, github), 'src/http-client.ts'),
      });
      return interleave(
        trials.filter(([name]) => contenders.some((one) => one.name === name)),
        3,
      );
    },
  },
  flood: {
    title: 'Peak memory when an upstream sends 200 MB, MB',
    target: { under: 150 },
    take: (workshop, contenders) =>
      interleave(
        contenders.filter(({ list }) => list).map((one) => [one.name, () => peakInFlood(workshop, one)]),
        1,
      ),
  },
  client: {
    title: "Typed client's time per call, µs",
    target: { atMost: 1 },
    take({ run, upstream }, _, rounds) {
      const trial = (kind: string) => async () =>
        Number((await run([process.execPath, program('typed-client.mjs'), kind, upstream])).stdout);
      return interleave(Object.entries({ specgate: trial('specgate'), 'openapi-fetch': trial('plain') }), rounds);
    },
  },
};

export function stdioOf({ start }: Workshop, { command, env }: Contender) {
  return overStdio(start(command(), env));
}

export function httpOf({ start }: Workshop, { command, env }: Contender) {
  return overHttp((port) => start(command(port), env));
}

export function specgateGenerate({ write, home }: Workshop, node: string, name: string, spec: string): Command {
  write(`${name}/openapi/apis.yaml`, JSON.stringify({ apis: { api: { spec } } }));
  return [node, CLI, 'generate', '--root', join(home, name)];
}

/** The first start of each is not counted: it fills the file cache, and specgate's cache of the spec. */
async function onFreshServers(
  workshop: Workshop,
  contenders: Contender[],
  rounds: number,
  read: (session: Session, startMs: number, contender: Contender) => Promise<number>,
  prepare?: () => void,
) {
  const trial = (contender: Contender) => async () => {
    prepare?.();
    const started = performance.now();
    const session = await stdioOf(workshop, contender);
    const startMs = performance.now() - started;
    assert(session.tools.includes(contender.get('')[0]), `${contender.name} lists ${session.tools}`);
    return read(session, startMs, contender).finally(session.close);
  };
  for (const contender of contenders) {
    const uncounted = await stdioOf(workshop, contender);
    await checkedGet(uncounted, contender.get);
    await uncounted.stop();
  }
  return interleave(
    contenders.map((contender) => [contender.name, trial(contender)]),
    rounds,
  );
}

function throughput(open: typeof stdioOf, width: number): Measure['take'] {
  return async (workshop, contenders, rounds) => {
    const sessions = await Promise.all(contenders.map((contender) => open(workshop, contender)));
    const trials = (limits: typeof ROUND) =>
      contenders.map(
        ({ name, get }, index) => [name, () => callsPerSecond(sessions[index], get, width, limits)] as const,
      );
    await interleave(trials(WARM_UP), 1);
    return interleave(trials(ROUND), rounds).finally(() => Promise.all(sessions.map(({ close }) => close())));
  };
}

let lastId = 1_000_000;
/** From its first fields to its last. The servers wrap and indent a record each in their own way. */
const IN_A_RECORD = ['frost comes', 'carpentry', '1250', '22:34:58Z', 'example.org/works', 'end-of-record'];

/** Every call asks for another record, and its answer must hold that record to its last field. */
export async function checkedGet({ call }: Pick<Session, 'call'>, get: Contender['get']) {
  const serial = ++lastId;
  const { isError, content } = await call(...get(`id-${serial}`));
  const [{ text }] = content;
  assert(!isError && text.includes(`${serial}"`) && IN_A_RECORD.every((part) => text.includes(part)), text);
}

export async function callsPerSecond(
  session: Pick<Session, 'call'>,
  get: Contender['get'],
  width: number,
  limits = ROUND,
) {
  const started = performance.now();
  let calls = 0;
  async function caller() {
    for (; calls < limits.calls && performance.now() - started < limits.ms; calls++) await checkedGet(session, get);
  }
  await Promise.all(Array.from({ length: width }, caller));
  return (calls * 1000) / (performance.now() - started);
}

/** Up to the end of the answer, whatever that is, or for 20 s. The answer is too long to keep. */
async function peakInFlood(workshop: Workshop, contender: Contender) {
  const session = await stdioOf(workshop, contender);
  const { stdout } = session.child;
  assert(session.tools.includes(contender.list(0)[0]), `${contender.name} lists ${session.tools}`);
  const lastChunk = new Promise((done) =>
    stdout.removeAllListeners('data').on('data', (chunk) => chunk.includes('\n') && done(String(chunk))),
  );
  const end = await Promise.race([session.call(...contender.list(FLOOD_ROWS)), lastChunk, sleep(20_000)]);
  if (contender.name === 'specgate') assert.match(end, /RESPONSE_TOO_LARGE/);
  const peak = session.megabytes('VmHWM');
  await session.close();
  return peak;
}
