/** Repairs and validates what a model gave, and says what is allowed when that fails. */
import type { ZodType } from 'zod';
import { isObject, type JsonObject, type JsonSchema } from '../common/json.js';
import { suggestion } from '../common/suggest.js';
import { clip } from '../common/text.js';
import { invalid } from '../http/failures.js';
import { sharingPatternTime } from '../openapi/safe-pattern.js';
import type { ToolArgument } from '../tools/tool.js';
import { getAt, type Issue, isBodyPlaceholder, isPlaceholder, validateAndRepair } from './repair.js';

export interface CheckedArgument extends Omit<ToolArgument, 'loadValidator'> {
  readonly validator: ZodType;
}

export type Checks = ReadonlyMap<string, CheckedArgument>;

const MOST_PROBLEMS = 5;
/** A rounded integer has 15 digits or more, but for a rare one that ends in zeros. */
const WRITTEN_DIGITS = 10;
const LONGEST_NAME = 80;
const LONGEST_REASON = 2000;

export async function loadChecks(toolArguments: Readonly<Record<string, ToolArgument>>): Promise<Checks> {
  const loading = Object.entries(toolArguments).map(async ([name, argument]): Promise<[string, CheckedArgument]> => {
    const { required, schema, inBody } = argument;
    return [name, { required, schema, inBody, validator: await argument.loadValidator() }];
  });
  return new Map(await Promise.all(loading));
}

/** The arguments as they will be used. Those named in `skipped` are another step's business. */
export function acceptArguments(given: unknown, checks: Checks, skipped: ReadonlySet<string>): JsonObject {
  if (!isObject(given)) throw invalid('The arguments must be a JSON object.');
  const args: JsonObject = {};
  const problems: string[] = [];
  sharingPatternTime(() => {
    for (const [name, check] of checks) {
      const value = Object.hasOwn(given, name) ? given[name] : undefined;
      const accepted = acceptValue(name, value, check, problems);
      if (accepted !== undefined) args[name] = accepted;
    }
  });
  const unknown = Object.keys(given).filter((name) => !checks.has(name) && !skipped.has(name));
  if (unknown.length > 0) problems.unshift(describeUnknown(unknown, [...checks.keys()]));
  if (problems.length > 0) throw invalid(problems.join(' '));
  return args;
}

/** One argument's value, or nothing when it is absent or wrong. What is wrong goes to `problems`. */
export function acceptValue(name: string, given: unknown, check: CheckedArgument, problems: string[]): unknown {
  if (given === undefined) {
    if (check.required) problems.push(`"${name}" is required.${formatHint(check)}`);
    return undefined;
  }
  if (holdsRoundedInteger(given, check.schema)) {
    problems.push(`"${name}" holds an integer past 2^53, which JSON rounds. Give it as a string of digits.`);
    return undefined;
  }
  const isAbsent = check.inBody ? isBodyPlaceholder : isPlaceholder;
  const { value, issues } = validateAndRepair(given, check.validator, isAbsent);
  if (!issues) return value;
  if (check.required || !isAbsent(value)) {
    const shown = issues.slice(0, MOST_PROBLEMS);
    const isNull =
      check.inBody && !(check.required && value === null) && shown.some(({ path }) => getAt(value, path) === null);
    const advice = isNull ? ' The API takes no null there: to leave a field as it is, leave it out.' : '';
    problems.push(`${shown.map((issue) => describeIssue(name, issue)).join(' ')}${advice}${formatHint(check)}`);
  }
  return undefined;
}

/**
 * A client may have rounded a long integer before it sent it. One of few digits, such as 6.02e23, was written so, and
 * where the schema asks for a float, rounding is no loss.
 */
function holdsRoundedInteger(value: unknown, schema: JsonSchema, path: string[] = []): boolean {
  if (typeof value === 'number') {
    const isLong = Math.abs(value) > Number.MAX_SAFE_INTEGER && Number(value.toPrecision(WRITTEN_DIGITS)) !== value;
    return isLong && !asksForFloat(schema, path);
  }
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, part]) => {
    path.push(key);
    const holds = holdsRoundedInteger(part, schema, path);
    path.pop();
    return holds;
  });
}

function asksForFloat(schema: JsonSchema, path: readonly string[]): boolean {
  const descend = (schemas: JsonObject[], key: string): JsonObject[] =>
    listBranches(schemas.map((one) => one.items ?? getAt(one.properties, [key]) ?? one.additionalProperties));
  const found = path.reduce(descend, listBranches([schema]));
  return found.length > 0 && found.every(({ type }) => type === 'number' || type === 'null');
}

function listBranches(schemas: readonly unknown[]): JsonObject[] {
  return schemas.flatMap((schema) => getAt(schema, ['anyOf']) ?? schema).filter(isObject);
}

function describeIssue(name: string, issue: Issue): string {
  const place = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
  const branches = issue.code === 'invalid_union' ? issue.errors.flatMap((issues) => issues.slice(0, 1)) : [];
  const reasons = branches.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  const reason = clip([...new Set(reasons)].join(', or ') || issue.message, LONGEST_REASON)
    .replaceAll('Invalid input: ', '')
    .replaceAll('received undefined', 'which is missing');
  return `"${clip(name + place, LONGEST_NAME)}": ${reason.replace(/\.$/, '')}.`;
}

function formatHint({ schema }: CheckedArgument): string {
  return typeof schema.description === 'string' ? ` (${schema.description})` : '';
}

function describeUnknown(unknown: readonly string[], known: readonly string[]): string {
  const named = unknown
    .slice(0, MOST_PROBLEMS)
    .map((name) => clip(name, LONGEST_NAME))
    .map((name) => `"${name}" is not an argument.${suggestion(name, known)}`);
  return `${named.join(' ')} ${known.length > 0 ? `The arguments are ${known.join(', ')}.` : 'This tool takes none.'}`;
}
