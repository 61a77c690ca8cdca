/** Puts one spec through the built product. */
import { readFileSync } from 'node:fs';
import { loadSpecOverlay } from '../../../dist/index.js';
import { departuresOf } from './declared-form.js';
import { draw } from './draw.js';
import { breachesOf } from './limits.js';
import { madeUp } from './made-up.js';
import { type Session, withSession } from './session.js';

const SAMPLED_CALLS = 5;

export type Trial = Awaited<ReturnType<typeof trialOf>>;

/** Rejects when the spec does not load, or the client refuses its list. */
export async function trialOf(file: string, seed: string) {
  const flags = ['--spec', file, '--allow-writes', '--unattended'];
  const first = await withSession(flags, async ({ tools, stderr }) => ({
    breaches: breachesOf(tools),
    skipped: stderr()
      .split('\n')
      .filter((line) => /skipped/i.test(line)),
  }));
  const whole = await withSession([...flags, '--tools', '*'], async (session) => ({
    tools: session.tools.length,
    largeSchemas: session.tools.filter(({ inputSchema }) => Buffer.byteLength(JSON.stringify(inputSchema)) > 5000)
      .length,
    faults: [...first.breaches, ...breachesOf(session.tools), ...(await validatorFaults(session))],
    calls: await sampledCalls(session, file, seed),
  }));
  const faults = [...new Set([...whole.faults, ...whole.calls.flatMap(({ faults = [] }) => faults)])];
  return { ...whole, ...first, faults, peakMb: Math.max(first.serverMb, first.compilerMb, whole.serverMb) };
}

/** A tool loads all its validators before it refuses an unknown argument. */
async function validatorFaults({ tools, call }: Session): Promise<string[]> {
  const faults = [];
  for (const { name } of tools) {
    const { text, sent } = await call(name, { 'no such argument': 1 });
    if (!text.startsWith('INVALID_ARGUMENTS') || sent.length > 0) faults.push(`validator: ${name}: ${text}`);
  }
  return faults;
}

async function sampledCalls({ tools, call }: Session, file: string, seed: string) {
  const spec = JSON.parse(readFileSync(file, 'utf8'));
  const { api } = await loadSpecOverlay(file);
  const byName = new Map(Object.entries(api.operations).map((entry) => [entry[1].name, entry]));
  const calls = [];
  for (const name of draw(
    tools.map((tool) => tool.name),
    SAMPLED_CALLS,
    seed,
  )) {
    const [key, operation] = byName.get(name);
    const { inputSchema } = tools.find((tool) => tool.name === name);
    const properties = Object.fromEntries(
      Object.keys(operation.arguments).map((own) => [own, inputSchema.properties[own]]),
    );
    let outcome: { refused?: string; faults?: string[] } = {};
    // Made-up values cannot meet every pattern, so a refusal is tried again with the required arguments alone.
    for (const skipNonRequired of [false, true]) {
      const args = madeUp({ ...inputSchema, properties }, { skipNonRequired });
      const { text, isError, sent } = await call(name, args);
      if (text.startsWith('INVALID_ARGUMENTS') && sent.length === 0) {
        outcome = { refused: `${key}: ${text}` };
        continue;
      }
      const departures =
        isError || sent.length !== 1 ? [`call: ${text}`] : departuresOf(spec, key, operation, args, sent[0]);
      outcome = { faults: departures.map((departure) => `${departure} (${key})`) };
      break;
    }
    calls.push(outcome);
  }
  return calls;
}
