/** Operation Objects. */

import { mapValues, unlessEmpty } from '../../src/common/records.js';
import { clip } from '../../src/common/text.js';
import type { Argument, Method, Operation, Route } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { likelyTypes, merged } from '../normalise/merge.js';
import { listBranches, type Schema } from '../normalise/schema.js';
import { readProse } from '../normalise/values.js';
import { type RequestBody, readRequestBody } from './body.js';
import type { Input } from './input.js';
import type { MarkedFields } from './marked-fields.js';
import { withArgumentNames } from './names.js';
import { type ParameterInput, readParameters } from './parameters.js';
import { readPathTemplate } from './path-template.js';
import { publish } from './published.js';
import { listSuccessMedia, readDeclaredAnswers } from './responses.js';
import type { Security } from './security.js';
import { readServer } from './servers.js';

/** Where an operation stands in the spec. */
export interface Site {
  readonly key: string;
  readonly method: Method;
  readonly path: string;
  readonly id?: string;
  readonly node: SpecNode;
  readonly pathItem: SpecNode;
}

interface ApiContext {
  readonly definitions: Definitions;
  readonly security: Security;
  readonly markedFields: MarkedFields;
  readonly baseUrl?: string;
  readonly prefix: string;
}

export interface ModelledOperation {
  readonly site: Site;
  readonly route: Route;
  readonly tool: Omit<Operation, keyof Route>;
  /** By argument name. */
  readonly inputs: Readonly<Record<string, Input>>;
  readonly parameters: readonly ParameterInput[];
  readonly requestBody?: RequestBody;
}

const LONGEST = { summary: 200, description: 1500 };

export function buildOperation(site: Site, name: string, context: ApiContext): ModelledOperation {
  const { method, node, pathItem } = site;
  const { definitions, security, markedFields, baseUrl, prefix } = context;
  if (method === 'TRACE') throw node.unsupported('TRACE would show the credentials to the model.');
  const template = readPathTemplate(site.path, [pathItem, node], node);
  const { path } = template;
  const declared = readParameters(template, [pathItem, node], definitions);
  const requestBody = sendableBody(site, definitions);
  const own = declared.filter(({ parameter }) => security.schemeFor(parameter) === undefined);
  const choice = requestBody?.choice ? [requestBody.choice] : [];
  const parameters = [...own, ...choice];
  const server = readServer(node, prefix, baseUrl) ?? readServer(pathItem, prefix, baseUrl);
  const route: Route = {
    method,
    path,
    parameters: parameters.map(({ parameter }) => parameter),
    body: requestBody?.body,
    ...readDeclaredAnswers(node),
    ...security.readRequirements(
      node,
      declared.map(({ parameter }) => parameter),
    ),
    server: server === baseUrl ? undefined : server,
  };

  const given = [...own, ...(requestBody?.inputs ?? []), ...choice];
  const inputs = withArgumentNames(given.map((input) => ({ ...input, schema: typed(input.schema, definitions) })));
  const [summary, description] = (['summary', 'description'] as const).map((field) => {
    const prose = readProse(node.at(field));
    return prose && clip(prose, LONGEST[field]);
  });
  const tags = unlessEmpty([node.at('tags').value].flat().filter((tag) => typeof tag === 'string'));
  const results = listSuccessMedia(node.at('responses')).flatMap((media) => media.map((one) => one.at('schema')));
  const tool = {
    name,
    summary,
    description,
    tags,
    deprecated: node.at('deprecated').flag || undefined,
    arguments: buildArguments(inputs, definitions),
    secretFields: markedFields.find(results, 'secret'),
    base64Fields: markedFields.find(results, 'base64'),
  };
  return { site, route, tool, inputs, parameters, requestBody };
}

function sendableBody({ method, node }: Site, definitions: Definitions): RequestBody | undefined {
  const declared = node.at('requestBody').resolved();
  if (method !== 'GET' && method !== 'HEAD') return readRequestBody(declared, definitions);
  if (declared.at('required').flag) throw declared.unsupported(`A ${method} request cannot carry its required body.`);
  return undefined;
}

/** An argument with `properties` and no type is published as an object, so it is judged as one too. */
function typed(schema: Schema, definitions: Definitions): Schema {
  const shape = merged(schema, definitions);
  const type = shape.type || shape.enum || listBranches(shape).length > 0 ? undefined : likelyTypes(shape);
  return !type ? schema : schema.ref ? { type, allOf: [schema] } : { ...schema, type };
}

function buildArguments(inputs: Readonly<Record<string, Input>>, definitions: Definitions): Record<string, Argument> {
  const published = publish(
    mapValues(inputs, ({ schema }) => schema),
    definitions,
  );
  return mapValues(inputs, ({ in: location, wireName, required }, name) => ({
    in: location,
    wireName: wireName === name || location === 'payload' || location === 'otherFields' ? undefined : wireName,
    required,
    schema: published[name] ?? {},
  }));
}
