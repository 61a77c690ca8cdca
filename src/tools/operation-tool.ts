/** A tool that is declared as data: one operation, and what an overlay says of it. */
import { ConfigError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { lazy, memoized } from '../common/lazy.js';
import { pathValue } from '../http/path.js';
import type { Effect } from '../openapi/effect.js';
import type { Api, Argument, Operation, Signatures, UnknownSignatures } from '../openapi/operation.js';
import { borrowArgument, getOperation } from './define-tool.js';
import { findPaging } from './paging.js';
import { isDeclaredAnswer, readResult, selectHeaders } from './responses.js';
import type { Advice, CallContext, OperationCall, Tool, ToolArgument, ToolTraits } from './tool.js';

/** Arguments go by the operation's names throughout. Only the model sees those of `rename`. */
interface Declaration<Key, Args, Result> extends ToolTraits<Args, Result> {
  readonly operation: Key;
  /** The arguments that the model may give. A read without this list takes them all. */
  readonly arguments?: readonly (keyof Args & string)[];
  readonly rename?: { readonly [Name in keyof Args]?: string };
  readonly advice?: Advice;
  /** For a write that only creates, where a null that the schema refuses cannot be meant to clear anything. */
  readonly nullMeansAbsent?: boolean;
  /** Gives the arguments to change just before they are sent. */
  prepare?(args: Args, context: CallContext): Partial<Args> | Promise<Partial<Args>>;
}

/** A write lists its arguments, so that one which the upstream adds is never exposed unseen. */
type ListedIfWrite =
  { readonly effect: 'read' } | { readonly effect: Exclude<Effect, 'read'>; readonly arguments: object };

export type OperationTool<S extends Signatures<S>> = {
  [Key in keyof S]: Declaration<Key, S[Key]['arguments'], S[Key]['result']> & ListedIfWrite;
}[keyof S];

interface Owner {
  readonly name: string;
  readonly api?: Api;
  readonly jsonOnly?: boolean;
}

const BODY_PLACES: readonly (Argument['in'] | undefined)[] = ['body', 'otherFields', 'payload'];

export function createOperationTool(declared: OperationTool<UnknownSignatures>, { name, api, jsonOnly }: Owner): Tool {
  const { operation: key, rename, advice, nullMeansAbsent, prepare, check, explain, result, ...traits } = declared;
  if (!api) throw new ConfigError(`The overlay "${name}" names ${key} and has no api. Add the generated one.`);
  const { toModel, toOperation } = renamer(rename);
  // Lazy, since a large API has a thousand tools and a start-up lists few of them.
  const toolArguments = lazy(() => toModel(declaredArguments(declared, api)));
  const nextPage = result?.nextPage;
  const writes = declared.effect !== 'read';
  // Once for a call, so that what a person has approved is what is sent.
  const plan = memoized(async (given: JsonObject, context: CallContext): Promise<OperationCall> => {
    const asked = toOperation(given);
    if (rename && !prepare) refuseBadPathValues(getOperation(api, key), asked, rename);
    return { api, key, args: prepare ? { ...asked, ...(await prepare(asked, context)) } : asked };
  });

  return {
    ...traits,
    get arguments(): Record<string, ToolArgument> {
      return toolArguments();
    },
    rename,
    getOperation: () => getOperation(api, key),
    private: declared.private?.map((argument) => rename?.[argument] ?? argument),
    check: check && ((given, context) => check(toOperation(given), context)),
    plan,
    explain: explain && ((given, context) => explain(toOperation(given), context)),
    result: !nextPage
      ? result
      : {
          ...result,
          nextPage(args: JsonObject, page: unknown): JsonObject | undefined {
            const next = nextPage(toOperation(args), page);
            return next && toModel(next);
          },
        },
    async run(given: JsonObject, context: CallContext): Promise<unknown> {
      const { args } = await plan(given, context);
      if (jsonOnly) return context.request(api, key, args, { writes, advice });
      const operation = getOperation(api, key);
      const response = await context.send(api, key, args, { writes, followRedirects: true });
      if (!isDeclaredAnswer(response, operation)) context.expectSuccess(response, advice);
      const data = await readResult(response, operation, {
        writes,
        marks: result,
        notice: (text) => context.notice(text),
      });
      // An overlay that declares its paging knows better, and a write must not be repeated for more.
      const { next, hasMore, total } = writes || nextPage ? {} : findPaging({ response, data, operation, args });
      context.describeResponse({
        hasMore,
        total,
        next: next && toModel(next),
        headers: selectHeaders(response, operation, api),
      });
      return data;
    },
  };
}

function declaredArguments(declared: OperationTool<UnknownSignatures>, api: Api): Record<string, ToolArgument> {
  const all = getOperation(api, declared.operation).arguments;
  const names = declared.arguments ?? (declared.effect === 'read' ? Object.keys(all) : []);
  const unlisted = Object.keys(all).find((name) => all[name]?.required && !names.includes(name));
  if (unlisted) {
    throw new ConfigError(
      `${declared.operation} of ${api.name} requires "${unlisted}". Add it to the tool's arguments.`,
    );
  }
  const inBody = (name: string): boolean => !declared.nullMeansAbsent && BODY_PLACES.includes(all[name]?.in);
  return Object.fromEntries(
    names.map((name) => [name, { ...borrowArgument(api, declared.operation, name), inBody: inBody(name) }]),
  );
}

/** The request's builder refuses these too, but under a name that the model has never seen. */
function refuseBadPathValues({ parameters }: Operation, args: JsonObject, rename: Renames): void {
  for (const parameter of parameters) {
    const name = parameter.in === 'path' && rename[parameter.name];
    if (name) pathValue(name, args[parameter.name], parameter);
  }
}

type Renames = Readonly<Record<string, string | undefined>>;
type Rekey = <Value>(values: Record<string, Value>) => Record<string, Value>;

function renamer(rename: Renames = {}): { toModel: Rekey; toOperation: Rekey } {
  const pairs = Object.entries(rename).map(([from, to = from]): [string, string] => [from, to]);
  return { toModel: rekey(new Map(pairs)), toOperation: rekey(new Map(pairs.map(([from, to]) => [to, from]))) };
}

function rekey(names: ReadonlyMap<string, string>): Rekey {
  if (names.size === 0) return (values) => values;
  return (values) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [names.get(name) ?? name, value]));
}
