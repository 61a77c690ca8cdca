/** A rule's `when`: CEL, checked at start-up against the arguments of the tools that the rule selects. */
import { createRequire } from 'node:module';
import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import type { Caller } from '../common/caller.js';
import { ConfigError, getMessage } from '../common/errors.js';
import { ExactNumber, isObject, type JsonObject, type JsonSchema } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import { suggestion } from '../common/suggest.js';
import { foldCase } from '../common/text.js';
import { listProperties } from './schema-places.js';
import { listSpellings, type Spell } from './spellings.js';

export interface Facts {
  readonly tool: string;
  readonly effect: string;
  readonly caller: Caller;
  readonly method: string;
  readonly args: JsonObject;
  /** Below the base URL. */
  readonly path: string;
}

export interface Condition {
  readonly usesPath: boolean;
  /** The arguments that it reads without asking whether they are there. */
  readonly needs: readonly string[];
  /** Whether it surely holds. One that cannot be evaluated does not. */
  holds(facts: Facts): boolean;
  /** Whether it holds, cannot be evaluated, or would hold as some upstream would read the call. */
  mayHold(facts: Facts): boolean;
  /** Whether `mayHold` is true whatever the arguments and the path. Absent where who calls cannot settle that. */
  readonly coversEveryCall?: (facts: Facts) => boolean;
}

/** A type's name, or the types of an object's fields. */
type CelType = string | { [field: string]: CelType };

const SCALAR_TYPES: Readonly<Record<string, string>> = {
  string: 'string',
  integer: 'int',
  number: 'double',
  boolean: 'bool',
  array: 'list',
};

/** CEL's tests on a text, by their names in JavaScript. */
const SEARCHES = { startsWith: 'startsWith', endsWith: 'endsWith', contains: 'includes' } as const;

const MIXES_NUMBERS = /double.*\bint\b|\bint\b.*double/;
const MIXED_NUMBERS_CURE = 'CEL keeps whole numbers apart from others, so write 2.0 for 2, or use double().';

/** Required and not imported, so that the library's factories can still refuse a bad condition at once. */
const getEnvironment = lazy((): Environment => {
  const cel: typeof import('@marcbachmann/cel-js') = createRequire(import.meta.url)('@marcbachmann/cel-js');
  const environment = new cel.Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerOperator('double == int', (one: number, other: bigint) => one === Number(other))
    .registerVariable({ name: 'caller', schema: { id: 'string', scopes: 'list<string>', claims: 'map' } });
  for (const name of ['tool', 'effect', 'method', 'path']) environment.registerVariable(name, 'string');
  return environment;
});

/** What the tools of a rule can give a condition. */
export interface Subjects {
  /** Those of their arguments, each as one object. */
  readonly schemas: readonly JsonSchema[];
  /** The values that `tool`, `effect` and `method` can have. */
  readonly choices: Readonly<Record<string, readonly string[]>>;
  /** For a text that `path` can never start with because it repeats the base URL, the part below that. */
  stripBasePath(text: string): string | undefined;
}

export function compileCondition(
  source: string,
  { schemas, choices, stripBasePath }: Subjects,
  origin: string,
): Condition {
  const refuse = (problem: string): never => {
    throw new ConfigError(`${origin}: the condition ${JSON.stringify(source)} ${problem}`);
  };
  const nodes = attempt(() => listNodes(getEnvironment().parse(source).ast), refuse);
  if (nodes.some(({ op, args }) => (op === 'call' || op === 'rcall') && args[0] === 'matches')) {
    refuse('uses matches(), which a long text could stall. Use startsWith(), endsWith(), contains() or "in".');
  }
  for (const [name, text] of nodes.flatMap(listComparisons)) {
    const known = Object.hasOwn(choices, name) ? choices[name] : undefined;
    if (known?.includes(text) !== false) continue;
    const whole = known.find((one) => foldCase(`_${one}`).endsWith(foldCase(`_${text}`)));
    refuse(
      `compares ${name} with "${text}", which it never is.${whole ? ` Write "${whole}".` : suggestion(text, known)}`,
    );
  }
  const searches = nodes.flatMap(listSearches);
  for (const [name, text, test] of searches) {
    const known = Object.hasOwn(choices, name) ? choices[name] : undefined;
    if (known?.some((one) => one[SEARCHES[test]](text)) !== false) continue;
    refuse(
      `tests ${name}.${test}("${text}"), which never holds. Letter case counts, and ${name} is such as "${known[0]}".`,
    );
  }
  for (const [name, text, test] of [...nodes.flatMap(listComparisons), ...searches]) {
    if (name !== 'path') continue;
    const below = stripBasePath(text);
    // The base path alone, such as `/v1/`, may well stand again further down.
    const isAnchored = test !== 'endsWith' && test !== 'contains';
    if (below !== undefined && (isAnchored || below !== '/')) {
      refuse(`looks for "${text}", but path leaves out the base URL. Write "${below}".`);
    }
    if (isAnchored && /^[^/]/.test(text))
      refuse(`looks for "${text}", but path starts with a slash. Write "/${text}".`);
  }

  // Only what the condition reads is typed, so that a rule over a thousand tools stays cheap.
  const fields = inferFields(
    schemas,
    nodes.flatMap((node) => readArgumentPath(node) ?? []),
    refuse,
  );
  const evaluate = getEnvironment().clone().registerVariable({ name: 'args', schema: fields }).parse(source);
  const { type, error } = evaluate.check();
  if (error)
    refuse(`is not valid: ${error.summary}.${MIXES_NUMBERS.test(error.summary) ? ` ${MIXED_NUMBERS_CURE}` : ''}`);
  if (type !== 'bool' && type !== 'dyn') refuse(`gives a ${type}, and must give true or false.`);

  const uses = (name: string): boolean => nodes.some(({ op, args }) => op === 'id' && args === name);
  const guarded = nodes.flatMap(listGuarded);
  const spellings = listSpellings(
    nodes.flatMap(({ op, args }) => (op === 'value' && typeof args === 'string' && args ? [args] : [])),
  );
  function run({ tool, effect, caller, method, path, args }: Facts, spell: Spell): unknown {
    try {
      return evaluate({
        tool,
        effect,
        caller,
        method,
        path: path && spell(path, 'path'),
        args: toCelValue(args, fields, spell),
      });
    } catch {
      return undefined;
    }
  }
  /** Whether it gives `wanted` for the call as it is written, and however else an upstream might read it. */
  function alwaysGives(wanted: boolean, facts: Facts): boolean {
    let isAmbiguous = false;
    const asWritten: Spell = (text, kind) => {
      isAmbiguous ||= spellings.some((spell) => spell(text, kind) !== text);
      return text;
    };
    return (
      run(facts, asWritten) === wanted && (!isAmbiguous || spellings.every((spell) => run(facts, spell) === wanted))
    );
  }
  /** An `||` is true when one side is, even if the other reads a variable that is not there. */
  function holdsWithoutCall({ tool, effect, caller, method }: Facts): boolean {
    try {
      return evaluate({ tool, effect, caller, method }) === true;
    } catch {
      return false;
    }
  }
  const mayHold = (facts: Facts): boolean => !alwaysGives(false, facts);
  const readsCall = uses('args') || uses('path');
  return {
    usesPath: uses('path'),
    needs: Object.keys(fields).filter((name) => !guarded.includes(name)),
    holds: (facts) => alwaysGives(true, facts),
    mayHold,
    coversEveryCall: readsCall ? (uses('caller') ? holdsWithoutCall : undefined) : mayHold,
  };
}

function attempt<Value>(work: () => Value, refuse: (problem: string) => never): Value {
  try {
    return work();
  } catch (error) {
    return refuse(`is not CEL: ${getMessage(error).split('\n', 1)[0]}.`);
  }
}

function listNodes(node: ASTNode): ASTNode[] {
  const operands: unknown[] = node.op === 'value' ? [] : [node.args].flat(2);
  return [node, ...operands.filter(isNode).flatMap(listNodes)];
}

function isNode(value: unknown): value is ASTNode {
  return isObject(value) && 'op' in value;
}

/** The variable and the text of `method == "GET"`, and likewise for `!=` and `in`. */
function listComparisons(node: ASTNode): [name: string, text: string][] {
  if (node.op !== '==' && node.op !== '!=' && node.op !== 'in') return [];
  const operands = node.args.flatMap((operand) => (operand.op === 'list' ? operand.args : [operand]));
  const name = node.args.find((operand) => operand.op === 'id')?.args;
  return operands.flatMap(({ op, args }) => (name && op === 'value' && typeof args === 'string' ? [[name, args]] : []));
}

/** The variable, the text and the test of `path.startsWith("/a")`, and likewise for `endsWith` and `contains`. */
function listSearches(node: ASTNode): [name: string, text: string, test: keyof typeof SEARCHES][] {
  if (node.op !== 'rcall') return [];
  const [test, receiver, [first]] = node.args;
  if (test !== 'startsWith' && test !== 'endsWith' && test !== 'contains') return [];
  const isLiteral = receiver.op === 'id' && first?.op === 'value';
  return isLiteral && typeof first.args === 'string' ? [[receiver.args, first.args, test]] : [];
}

/** The argument of `has(args.a)` or `args.?a`. */
function listGuarded(node: ASTNode): string[] {
  const isOptional = node.op === '.?' || node.op === '[?]';
  const guarded = node.op === 'call' && node.args[0] === 'has' ? node.args[1] : isOptional ? [node] : [];
  return guarded.flatMap((one) => readArgumentPath(one)?.[0][0] ?? []);
}

/** `args.a.b` and `args["a"].b` give one path of `a`, `b`. */
function readArgumentPath(node: ASTNode): [string[]] | undefined {
  if (node.op === 'id') return node.args === 'args' ? [[]] : undefined;
  if (node.op !== '.' && node.op !== '.?' && node.op !== '[]' && node.op !== '[?]') return undefined;
  const [object, field] = node.args;
  const name = typeof field === 'string' ? field : field.op === 'value' && field.args;
  const [above] = readArgumentPath(object) ?? [];
  return above && typeof name === 'string' ? [[...above, name]] : undefined;
}

function inferFields(
  schemas: readonly JsonSchema[],
  paths: readonly string[][],
  refuse: (problem: string) => never,
): Record<string, CelType> {
  const properties = schemas.flatMap(listProperties);
  const names = new Set(paths.flatMap(([name]) => name ?? []));
  return Object.fromEntries(
    [...names].map((name) => {
      const own = properties.flatMap(([key, schema]) => (key === name ? [schema] : []));
      if (own.length === 0) {
        const known = [...new Set(properties.map(([key]) => key))];
        refuse(`reads "${name}", which no tool of this rule takes.${suggestion(name, known)}`);
      }
      const below = paths.flatMap(([first, ...rest]) => (first === name && rest.length > 0 ? [rest] : []));
      const isRecord = below.length > 0 && own.every((schema) => listProperties(schema).length > 0);
      const types = new Set(own.map(({ type }) => SCALAR_TYPES[String(type)] ?? 'dyn'));
      return [name, isRecord ? inferFields(own, below, refuse) : types.size === 1 ? [...types].join() : 'dyn'];
    }),
  );
}

function toCelValue(value: unknown, type: CelType, spell: Spell): unknown {
  if (typeof value === 'string') return spell(value);
  if (typeof value === 'number') return type === 'int' ? BigInt(value) : value;
  if (value instanceof ExactNumber || (typeof value === 'bigint' && type === 'double')) return Number(String(value));
  if (Array.isArray(value)) return value.map((item) => toCelValue(item, 'dyn', spell));
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  const isTyped = typeof type !== 'string';
  // Some servers read `To` as `to`, so the condition cannot know which value counts.
  const named = isTyped ? keys.concat(Object.keys(type).filter((key) => !Object.hasOwn(value, key))) : keys;
  if (named.length > 1 && new Set(named.map(foldCase)).size < named.length)
    throw new Error('Two keys differ in letter case alone.');
  const fields = new Map<string, unknown>();
  for (const key of keys) {
    const below = isTyped ? Object.hasOwn(type, key) && type[key] : 'dyn';
    if (below) fields.set(key, toCelValue(value[key], below, spell));
  }
  return fields;
}
