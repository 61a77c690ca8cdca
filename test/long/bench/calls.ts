/** Checked calls, and what they cost. */
import assert from 'node:assert';
import type { Contender } from './contenders.js';
import { interleave, type Samples } from './sampling.js';
import type { Session } from './sessions.js';

export type Caller = Pick<Session, 'call'>;

/** A job that is done again and again, and the CPU time so far of the process that does it. */
export interface Load {
  work(): Promise<unknown>;
  cpuMs(): number;
  /** Where it differs from the others'. */
  readonly pace?: Partial<Pick<Pace, 'warmUp' | 'roundMs'>>;
}

export interface Pace {
  readonly warmUp?: { readonly calls: number; readonly ms: number };
  readonly rounds: number;
  readonly roundMs: number;
  /** How many calls are made at once. */
  readonly width?: number;
}

export const LONG_WARM_UP = { calls: 3000, ms: 4000 };

let lastId = 1_000_000;
/** From its first fields to its last. The servers wrap and indent a record each in their own way. */
const IN_A_RECORD = ['frost comes', 'carpentry', '1250', '22:34:58Z', 'example.org/works', 'end-of-record'];

/** Gives the text of a success. */
export async function succeed({ call }: Caller, tool: string, args: object) {
  const { isError, content } = await call(tool, args);
  assert(!isError, content[0].text);
  return content[0].text;
}

/** Every call asks for another record, and its answer must hold that record to its last field. */
export async function checkedGet(caller: Caller, get: Contender['get']) {
  const serial = ++lastId;
  const text = await succeed(caller, ...get(`id-${serial}`));
  assert(text.includes(`${serial}"`) && IN_A_RECORD.every((part) => text.includes(part)), text);
}

/** The result begins as the answer does, fits, and has lost its secrets. */
export async function checkedList(caller: Caller, limit: number) {
  const text = await succeed(caller, 'listOrder', { limit });
  assert(text.includes('row-0') && !text.includes('key-0') && text.length < 40_000, text.slice(0, 500));
}

/** Works at least once, and then until either limit is reached. */
export async function keepWorking(work: Load['work'], { calls: most = Number.POSITIVE_INFINITY, ms }, width = 1) {
  const started = performance.now();
  let calls = 0;
  async function caller() {
    do await work();
    while (++calls < most && performance.now() - started < ms);
  }
  await Promise.all(Array.from({ length: width }, caller));
  return { calls, ms: performance.now() - started };
}

/** The milliseconds for each call: on the clock in each round, and of CPU time over all the rounds. */
export async function measureLoads(loads: Map<string, Load>, { warmUp, rounds, roundMs, width }: Pace) {
  if (warmUp) for (const { work, pace } of loads.values()) await keepWorking(work, pace?.warmUp ?? warmUp, width);
  const spent = new Map([...loads.keys()].map((name) => [name, { cpuMs: 0, calls: 0 }]));
  const trials = [...loads].map(([name, { work, cpuMs, pace }]) => {
    async function trial() {
      const before = cpuMs();
      const { calls, ms } = await keepWorking(work, { ms: pace?.roundMs ?? roundMs }, width);
      spent.get(name).cpuMs += cpuMs() - before;
      spent.get(name).calls += calls;
      return ms / calls;
    }
    return [name, trial] as const;
  });
  const clock = await interleave(trials, rounds);
  const cpu: Samples = new Map([...spent].map(([name, { cpuMs, calls }]) => [name, [cpuMs / calls]]));
  return { clock, cpu };
}
