/** What a change of spec did to the tools, the gravest first. */
import { isDeepStrictEqual } from 'node:util';
import { oneLine } from '../../src/privacy/invisible.js';
import type { Lookup } from '../normalise/definitions.js';
import { argumentChanges, type Change, resultChanges } from './field-changes.js';
import { collectFields } from './fields.js';
import type { Overridden } from './overridden.js';
import type { OperationSnapshot, Snapshot } from './snapshot.js';
import type { Usage, Use } from './usage.js';

/** Lines by heading. */
export type Report = Readonly<Record<string, readonly string[]>>;

interface Finding {
  readonly text: string;
  readonly rank: 'breaking' | 'write' | 'other';
}

const MOST_NAMED = 5;
const MOST_LINES = 40;

export function formatReport(report: Report): string[] {
  return Object.entries(report).flatMap(([heading, lines]) => {
    // What breaks a tool or changes a write is never cut short.
    const shown = /^(Other|Not)/.test(heading) ? lines.slice(0, MOST_LINES) : lines;
    const rest = shown.length < lines.length ? [`and ${lines.length - shown.length} more`] : [];
    return lines.length > 0 ? [`  ${heading}`, ...[...shown, ...rest].map((line) => `    ${oneLine(line)}`)] : [];
  });
}

export function driftReport(before: Snapshot, after: Snapshot, usage: Usage): Report {
  const keys = new Set([...Object.keys(before.operations), ...Object.keys(after.operations)]);
  const findings = [
    ...settingChanges(before.service, after.service, {
      baseUrl: 'the server',
      relativeUrl: "the server's path",
      securitySchemes: 'the security schemes',
    }).map(({ text }): Finding => ({ text, rank: 'breaking' })),
    ...[...keys].flatMap((key) => operationFindings(key, before, after, usage)),
    ...otherOperations(after, before, 'added'),
    ...otherOperations(before, after, 'removed'),
  ];
  const listTexts = (wanted: Finding['rank']): string[] =>
    findings.filter(({ rank }) => rank === wanted).map(({ text }) => text);
  return {
    Breaking: listTexts('breaking'),
    'Changes to writes': listTexts('write'),
    'Changes that the patch overrides': newOverrides(before, after, usage),
    'Other changes': listTexts('other'),
  };
}

function newOverrides({ overridden: known = [] }: Snapshot, { overridden = [] }: Snapshot, usage: Usage): string[] {
  const identity = ({ key, path, stated }: Overridden): string => JSON.stringify([key, path, stated]);
  const seen = new Set(known.map(identity));
  return overridden
    .filter((override) => !seen.has(identity(override)))
    .map(({ key, path, stated, patched }) => {
      const text = `${path} is ${JSON.stringify(stated)} in the spec, and the patch makes it ${JSON.stringify(patched)}`;
      return key === undefined ? text : `${describeSubject(key, usage.listUses(key))}: ${text}`;
    });
}

function operationFindings(key: string, before: Snapshot, after: Snapshot, usage: Usage): Finding[] {
  const uses = usage.listUses(key);
  const effects = uses.flatMap(({ effect }) => effect ?? []);
  const writes = effects.length > 0 ? effects.some((effect) => effect !== 'read') : !/^(GET|HEAD|OPTIONS) /.test(key);
  return operationChanges(key, before, after, usage).map(({ text, breaks }) => ({
    text: `${describeSubject(key, uses)}: ${text}`,
    rank: breaks ? 'breaking' : writes ? 'write' : 'other',
  }));
}

function operationChanges(key: string, before: Snapshot, after: Snapshot, usage: Usage): Change[] {
  const [was, is] = [before.operations[key], after.operations[key]];
  const uses = usage.listUses(key);
  if (!is) return [{ text: after.others.includes(key) ? 'no longer generated' : 'removed', breaks: true }];
  if (!was) return [{ text: uses.length > 0 ? 'added' : 'added; not a tool until an overlay names it', breaks: false }];
  const [old, now] = [createLookup(before), createLookup(after)];
  const result = ({ result: schema }: OperationSnapshot) => ({ '': { schema, required: true } });
  const moved = Object.entries(is.inputs).filter(([name, input]) => (was.inputs[name]?.in ?? input.in) !== input.in);
  return [
    ...settingChanges(was, is, { security: 'its security', server: 'its server', mediaType: 'its body type' }),
    ...moved.map(([name, input]) => ({ text: `argument ${name} moved to the ${input.in}`, breaks: true })),
    ...argumentChanges(collectFields(was.inputs, old), collectFields(is.inputs, now), uses),
    ...(uses.length > 0 ? resultChanges(collectFields(result(was), old), collectFields(result(is), now), usage) : []),
  ];
}

function settingChanges<T>(was: T, is: T, labels: { readonly [Key in keyof T]?: string }): Change[] {
  const changes: Change[] = [];
  for (const key in labels) {
    if (isDeepStrictEqual(was[key], is[key])) continue;
    const [from, to] = [was, is].map((side) => JSON.stringify(side[key]) ?? 'none');
    changes.push({ text: `${labels[key]} changed: ${from} -> ${to}`, breaks: true });
  }
  return changes;
}

function otherOperations(holder: Snapshot, other: Snapshot, verb: string): Finding[] {
  const known = new Set([...other.others, ...Object.keys(other.operations)]);
  const keys = holder.others.filter((key) => !known.has(key));
  if (keys.length === 0) return [];
  const more = keys.length > MOST_NAMED ? ` and ${keys.length - MOST_NAMED} more` : '';
  return [{ text: `${verb}, and not generated: ${keys.slice(0, MOST_NAMED).join(', ')}${more}`, rank: 'other' }];
}

/** `tool (KEY, in file)`, as far as the overlay tells. */
function describeSubject(key: string, uses: readonly Use[]): string {
  const tools = uses.flatMap(({ tool }) => tool ?? []).join(', ');
  const files = [...new Set(uses.map(({ file }) => file))].join(', ');
  if (tools) return `${tools} (${key}, in ${files})`;
  return files ? `${key} (used in ${files})` : key;
}

function createLookup({ definitions }: Snapshot): Lookup {
  return { get: (name) => definitions[name] ?? {} };
}
