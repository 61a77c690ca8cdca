/** Hand-written tools, with arguments typed by their schemas. */
import { fromJSONSchema } from 'zod';
import { ConfigError } from '../common/errors.js';
import type { JsonObject, JsonSchema } from '../common/json.js';
import type { Api, Operation, Signatures } from '../openapi/operation.js';
import type { CallContext, Tool, ToolArgument, ToolTraits } from './tool.js';

type Arguments = Readonly<Record<string, ToolArgument>>;
type ArgumentValue<Argument> = Argument extends ToolArgument<infer Value> ? Value : never;

/** What a tool with these arguments is called with. */
export type ArgumentValues<A extends Arguments> = {
  [Name in keyof A as A[Name]['required'] extends true ? Name : never]: ArgumentValue<A[Name]>;
} & { [Name in keyof A as A[Name]['required'] extends true ? never : Name]?: ArgumentValue<A[Name]> };

interface ToolDeclaration<A extends Arguments, Result> extends ToolTraits<ArgumentValues<A>, NoInfer<Result>> {
  readonly arguments: A;
  run(args: ArgumentValues<A>, context: CallContext): Promise<Result>;
}

/** Put `run` before `result`, so that the compiler knows the result's type when it checks the paths. */
export function defineTool<A extends Arguments, Result>(declaration: ToolDeclaration<A, Result>): Tool;
export function defineTool(declaration: Tool): Tool {
  return declaration;
}

/** The values that a schema admits, as far as the compiler can tell from its text. */
type SchemaValue<S> = S extends { enum: readonly (infer Choice)[] }
  ? Choice
  : S extends { type: 'array'; items: infer Item }
    ? SchemaValue<Item>[]
    : S extends { type: 'object'; properties: infer Properties }
      ? ObjectValue<Properties, S extends { required: readonly (infer Name)[] } ? Name : never>
      : S extends { type: infer Type extends keyof ValuesByType }
        ? ValuesByType[Type]
        : unknown;

type ObjectValue<Properties, Required> = {
  [Name in keyof Properties & Required]: SchemaValue<Properties[Name]>;
} & { [Name in Exclude<keyof Properties, Required>]?: SchemaValue<Properties[Name]> };

interface ValuesByType {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  array: unknown[];
  object: JsonObject;
}

/** An argument that no spec describes. Its type comes from the schema, and so, on the first call, does its validator. */
export function required<const S extends JsonSchema>(schema: S): ToolArgument<SchemaValue<S>, true>;
export function required(schema: JsonSchema): ToolArgument {
  return { required: true, schema, loadValidator: async () => fromJSONSchema(schema) };
}

export function optional<const S extends JsonSchema>(schema: S): ToolArgument<SchemaValue<S>, false> {
  return { ...required(schema), required: false };
}

type ArgumentFor<Value> = ToolArgument<Exclude<Value, undefined>, undefined extends Value ? false : true>;

/** Borrows arguments from an operation, so that their bounds stay in the spec. */
export function argumentsOf<S extends Signatures<S>, Key extends keyof S, Name extends keyof S[Key]['arguments']>(
  api: Api<S>,
  key: Key,
  names: readonly Name[],
): { [N in Name]-?: ArgumentFor<S[Key]['arguments'][N]> };
export function argumentsOf(api: Api, key: string, names: readonly string[]): Arguments {
  return Object.fromEntries(names.map((name) => [name, borrowArgument(api, key, name)]));
}

export function borrowArgument(api: Api, key: string, name: string): ToolArgument {
  const missing = (): never => {
    throw new ConfigError(`${key} of ${api.name} has no argument "${name}". Regenerate, then correct the overlay.`);
  };
  const { required, schema } = getOperation(api, key).arguments[name] ?? missing();
  return { required, schema, loadValidator: async () => (await api.loadValidators(key))[name] ?? missing() };
}

export function getOperation(api: Api, key: string): Operation {
  const operation = api.operations[key];
  if (!operation) throw new ConfigError(`${api.name} has no operation ${key}. Regenerate, then correct the overlay.`);
  return operation;
}
