/** What a model is told of a script that has ended. */
import { CallError } from '../common/errors.js';
import { parseJson } from '../common/exact-json.js';
import type { JsonObject } from '../common/json.js';
import { clip } from '../common/text.js';
import { listWrites, measure, type Write } from './writes.js';

/** Without a `code`, the script has returned. */
export interface Ending {
  readonly code?: CallError['code'];
  readonly message?: string;
  readonly json?: string;
  readonly callToMake?: JsonObject;
}

export interface RunRecord {
  readonly writes: readonly Write[];
  readonly logs: readonly string[];
  readonly notices: readonly string[];
}

/** In characters of JSON. An error's details are cut at 30,000, and masks may make them longer than they were. */
const ROOM = { inAll: 26_000, writesInDoubt: 6000, leastForLogs: 2000 };

export function reportReturn({ json }: Ending, { writes, logs }: RunRecord): JsonObject {
  // A script that catches an error may pass over it in silence.
  const writesUnknown = listWrites(writes, 'unknown', ROOM.writesInDoubt);
  const writesFailed = listWrites(writes, 'failed', ROOM.writesInDoubt);
  return {
    ...withoutEmpty({ writesUnknown, writesFailed }),
    result: json === undefined ? null : parseJson(json),
    ...withoutEmpty({ logs }),
  };
}

export function reportFailure(
  code: CallError['code'],
  { message, callToMake }: Ending,
  { writes, logs, notices }: RunRecord,
): CallError {
  const first = { notices, callToMake, writesUnknown: listWrites(writes, 'unknown', ROOM.writesInDoubt) };
  const room = ROOM.inAll - measure(first);
  const writesMade = listWrites(writes, 'made', room - Math.min(measure(logs), ROOM.leastForLogs));
  const details = withoutEmpty({ ...first, writesMade, logs: keepLastLines(logs, room - measure(writesMade)) });
  const hasWritten = writes.some(({ outcome }) => outcome !== 'failed');
  const state = hasWritten ? 'The writes below are not undone, so do not repeat them.' : 'It wrote nothing.';
  return new CallError(code, `${message}\n${state}`, undefined, details);
}

function keepLastLines(lines: readonly string[], room: number): readonly string[] {
  if (measure(lines) <= room) return lines;
  let left = room;
  const short = lines.map((line) => clip(line, ROOM.leastForLogs / 4));
  const lastLeftOut = short.findLastIndex((line) => {
    left -= measure(line) + 1;
    return left < 0;
  });
  return lastLeftOut < 0 ? short : [`(${lastLeftOut + 1} earlier lines are left out)`, ...short.slice(lastLeftOut + 1)];
}

function withoutEmpty(values: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value !== undefined)),
  );
}
