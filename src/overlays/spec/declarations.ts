/** The operator's `operations`: an overlay with no code, held to the spec as the compiler holds one in TypeScript. */
import { ConfigError } from '../../common/errors.js';
import { EACH_ITEM, splitFieldPath } from '../../common/field-path.js';
import { lazy } from '../../common/lazy.js';
import { suggestion } from '../../common/suggest.js';
import type { Archive, IndexedOperation } from '../../openapi/archive.js';
import { findMissingStep, type ResultShapes } from '../../openapi/result-shapes.js';
import { type OperationSettings, specSettings } from '../../settings/api.js';
import type { Settings } from '../../settings/setting.js';

/** Refuses what stands at `path` below one operation's entry. */
type Refuse = (path: readonly PropertyKey[], problem: string) => never;

const MOST_NAMED = 12;
/** Where the rows of an answer that is a bare array are shown. */
const ITEMS = 'items';

/** By operation key. An entry names its operation as its tool is named, or by that key. */
export function readDeclarations(archive: Archive, settings: Settings): Map<string, OperationSettings> {
  const declarations = new Map<string, OperationSettings>();
  const getShapes = lazy(archive.readResultShapes);
  for (const [name, declared] of Object.entries(settings.get(specSettings.operations) ?? {})) {
    const refuse: Refuse = (path, problem) => {
      throw new ConfigError(`${settings.describeOrigin(specSettings.operations, [name, ...path])}: ${problem}`);
    };
    const indexed = findOperation(name, archive, refuse);
    if (declarations.has(indexed.key)) refuse([], `${indexed.key} has an entry already. Join the two.`);
    checkArguments(declared, indexed, archive, refuse);
    if (declared.result) checkResult(declared.result, indexed, getShapes(), refuse);
    declarations.set(indexed.key, declared);
  }
  return declarations;
}

function findOperation(given: string, { operations, skipped }: Archive, refuse: Refuse): IndexedOperation {
  const isNamed = ({ name, key }: { name: string; key: string }): boolean => name === given || key === given;
  const found = operations.find(isNamed);
  if (found) return found;
  const reason = skipped.find(isNamed)?.reason;
  if (reason) return refuse([], `${given} is not served: ${reason}`);
  const known = operations.map(({ name, key }) => (given.includes(' ') ? key : name));
  const cure = suggestion(given, known) || ' "specgate tools" lists them; leave out the name of the API.';
  return refuse([], `the spec has no operation "${given}".${cure}`);
}

function checkArguments(
  declared: OperationSettings,
  indexed: IndexedOperation,
  archive: Archive,
  refuse: Refuse,
): void {
  if (!declared.arguments && !declared.private) return;
  const all = archive.readOperation(indexed).arguments;
  for (const list of ['arguments', 'private'] as const) {
    for (const [index, name] of (declared[list] ?? []).entries()) {
      if (Object.hasOwn(all, name)) continue;
      const aside = list === 'private' ? ' A field of the answer goes under result.private.' : '';
      refuse([list, index], `${indexed.name} has no argument "${name}".${suggest(name, Object.keys(all))}${aside}`);
    }
  }
  const unlisted = Object.keys(all).find((name) => all[name]?.required && declared.arguments?.includes(name) === false);
  if (unlisted) refuse(['arguments'], `${indexed.name} requires "${unlisted}". Add it to the list.`);
}

type ResultSettings = NonNullable<OperationSettings['result']>;

/** A misspelt private field would mask nothing. */
function checkResult(
  result: ResultSettings,
  { key, name }: IndexedOperation,
  shapes: ResultShapes,
  refuse: Refuse,
): void {
  function check(steps: readonly string[], at: readonly PropertyKey[]): void {
    const missing = findMissingStep(shapes, key, steps);
    if (!missing) return;
    const before = steps.slice(0, missing.index).join('.').replaceAll(`.${EACH_ITEM}`, EACH_ITEM);
    const subject = before ? `"${before}" in the answer of ${name}` : `the answer of ${name}`;
    const step = String(steps[missing.index]);
    if (step === EACH_ITEM) refuse(['result', ...at], `${subject} is no list.${suggest(step, missing.known)}`);
    if (missing.known.includes(EACH_ITEM)) {
      refuse(
        ['result', ...at],
        `${subject} is a list. Write "${before}${EACH_ITEM}.${step}" for that field of each item.`,
      );
    }
    refuse(['result', ...at], `${subject} has no field "${step}".${suggest(step, missing.known)}`);
  }
  for (const mark of ['private', 'untrusted', 'keep'] as const) {
    for (const [index, path] of (result[mark] ?? []).entries()) check(splitFieldPath(path), [mark, index]);
  }
  if (result.list) {
    const { at, summary = [] } = result.list;
    const isBare = at === ITEMS && !findMissingStep(shapes, key, [EACH_ITEM]);
    const rows = isBare ? [EACH_ITEM] : [at, EACH_ITEM];
    check(rows, ['list', 'at']);
    for (const [index, path] of summary.entries())
      check([...rows, ...splitFieldPath(path)], ['list', 'summary', index]);
  }
}

function suggest(given: string, known: readonly string[]): string {
  const some = known.slice(0, MOST_NAMED).join(', ') + (known.length > MOST_NAMED ? ' and more' : '');
  return suggestion(given, known) || (some && ` It has ${some}.`);
}
