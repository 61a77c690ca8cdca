/** types.ts. openapi-typescript is given a document rebuilt from the model, so types and tools cannot disagree. */
import type { JsonObject } from '../../src/common/json.js';
import { mapValues } from '../../src/common/records.js';
import type { ApiModel } from '../model/api.js';
import type { ModelledOperation } from '../model/operation.js';
import type { Outcome } from '../model/responses.js';
import type { Lookup } from '../normalise/definitions.js';
import { leadsTo } from '../normalise/loops.js';
import { likelyTypes } from '../normalise/merge.js';
import { listBranches, mapSubschemas, type Schema } from '../normalise/schema.js';
import { emitModule } from './module.js';
import { ARGUMENTS, typeSource } from './type-source.js';

export interface TypedApi extends ApiModel {
  /** By operation key. */
  readonly outcomes: ReadonlyMap<string, readonly Outcome[]>;
}

interface TypesModule {
  readonly text: string;
  /** Some fields travel one way only, so types must pass through `Readable` or `Writable`. */
  readonly hasOneWayFields: boolean;
}

export function typesModule(api: TypedApi): TypesModule {
  const { operations, definitions, outcomes } = api;
  const used: Schema[] = [];
  let hasOneWayFields = false;
  const plain = (schema: Schema): JsonObject => {
    if (schema.ref) used.push(schema);
    if (schema.readOnly || schema.writeOnly) hasOneWayFields = true;
    return schemaObject(schema, plain);
  };

  const paths = new Map<string, JsonObject>();
  for (const operation of operations) {
    const { key, path, method } = operation.site;
    paths.set(path, {
      ...paths.get(path),
      [method.toLowerCase()]: operationObject(operation, outcomes.get(key) ?? [], plain),
    });
  }
  const flat = Object.fromEntries(operations.map((operation) => [operation.site.key, argumentsSchema(operation)]));
  const toolArguments = plain({ type: ['object'], properties: flat, required: Object.keys(flat) });
  const shared = definitions
    .reachedFrom(used)
    .sort()
    .map((name) => [name, plain(withoutListLoops(definitions.get(name), name, definitions))]);
  const schemas = { ...Object.fromEntries(shared), [ARGUMENTS]: toolArguments };
  const source = typeSource({ paths: Object.fromEntries(paths), components: { schemas } }, hasOneWayFields);
  return { text: `${emitModule([], [])}\n${source}`, hasOneWayFields };
}

function operationObject(
  { tool, parameters, requestBody }: ModelledOperation,
  outcomes: readonly Outcome[],
  plain: (schema: Schema) => JsonObject,
): JsonObject {
  const buildContent = (content: Outcome['content']): JsonObject =>
    Object.fromEntries(content.map(([mediaType, schema]) => [mediaType, { schema: plain(schema) }]));
  return {
    summary: tool.summary,
    description: tool.description,
    parameters: parameters.map(({ wireName: name, in: location, required, schema }) => {
      return { name, in: location, required, description: schema.description, schema: plain(schema) };
    }),
    requestBody: requestBody && {
      required: requestBody.body.required,
      content: buildContent(requestBody.variants.map(({ mediaType, declared }) => [mediaType, declared])),
    },
    responses: Object.fromEntries(outcomes.map(({ status, content }) => [status, { content: buildContent(content) }])),
  };
}

function argumentsSchema({ inputs }: ModelledOperation): Schema {
  return {
    type: ['object'],
    properties: mapValues(inputs, ({ schema }) => ({ ...schema, description: undefined, default: undefined })),
    required: Object.keys(inputs).filter((name) => inputs[name]?.required),
    additionalProperties: false,
  };
}

/** TypeScript lets a component contain itself only inside an object. A list that would do so holds `unknown`. */
function withoutListLoops(schema: Schema, name: string, definitions: Lookup): Schema {
  const eager = (one: Schema): Schema[] => [...listBranches(one), ...(one.prefixItems ?? []), one.items ?? []].flat();
  if (!leadsTo(schema, name, definitions, eager)) return schema;
  const cut = (one: Schema): Schema => (leadsTo(one, name, definitions, eager) ? {} : one);
  const within = (branches?: Schema[]) => branches?.map((branch) => withoutListLoops(branch, name, definitions));
  const { items, prefixItems, allOf, anyOf, oneOf } = schema;
  const lists = { items: items && cut(items), prefixItems: prefixItems?.map(cut) };
  return { ...schema, ...lists, allOf: within(allOf), anyOf: within(anyOf), oneOf: within(oneOf) };
}

function schemaObject(schema: Schema, plain: (schema: Schema) => JsonObject): JsonObject {
  const { ref, ...keywords } = mapSubschemas(schema, plain);
  const types = schema.enum ? schema.type : likelyTypes(schema);
  const type = types?.length === 1 ? types[0] : types;
  const all = { ...keywords, type, $ref: schema.ref && `#/components/schemas/${schema.ref}` };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
