import { stringifyJson } from '../common/exact-json.js';
import { oneLine } from '../privacy/invisible.js';
import type { ApprovalRequest } from './approval.js';

/** What a person reads before saying yes. Each line is ours: no value can start another, or drive the terminal. */
export function describeCall({ tool, target, args, concealed, background = [], summary }: ApprovalRequest): string {
  const details =
    summary ??
    Object.entries(args).map(
      ([name, value]) =>
        `${name}: ${concealed.includes(name) ? '(hidden here; "specgate approve" shows it)' : quoted(value)}`,
    );
  return [`An agent wants to call ${tool} at ${target}.`, ...background, ...details]
    .map((line) => oneLine(line))
    .join('\n');
}

/** A value in full, as JSON, with what cannot be seen spelt out, since it will be sent all the same. */
export function quoted(value: unknown): string {
  return stringifyJson(value).replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u115F\u1160\u200B\u2060-\u206F\u2800\u3164\uFEFF\uFFA0\uFFF9-\uFFFB\u{E0000}-\u{E007F}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
