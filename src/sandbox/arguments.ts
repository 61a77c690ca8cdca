/** Holds a request to the validators that were generated from its spec. */
import type { JsonObject } from '../common/json.js';
import type { Api, Argument } from '../openapi/operation.js';
import { getOperation } from '../tools/define-tool.js';

export interface Arrival {
  readonly path: Readonly<Record<string, string | undefined>>;
  readonly query: URLSearchParams;
  readonly text: string;
  readonly body: JsonObject;
}

export interface Form {
  /** What the upstream makes of a body or query string before it judges it. Nothing means absent. */
  tidy?(text: string): string | undefined;
  invalid(field: string, problem: string): Error;
}

export async function checkedArguments(api: Api, key: string, arrival: Arrival, form: Form): Promise<JsonObject> {
  const validators = await api.loadValidators(key);
  const args: JsonObject = {};
  for (const [name, argument] of Object.entries(getOperation(api, key).arguments)) {
    const field = argument.wireName ?? name;
    const given = valueGiven(field, argument, arrival);
    const value = typeof given === 'string' && form.tidy && argument.in !== 'path' ? form.tidy(given) : given;
    if (value === undefined || value === null) {
      if (argument.required) throw form.invalid(field, 'is required');
      continue;
    }
    const issue = validators[name]?.safeParse(value).error?.issues[0];
    if (issue) throw form.invalid(field, `is not valid (${issue.message})`);
    args[name] = value;
  }
  return args;
}

function valueGiven(field: string, { in: place, schema }: Argument, { path, query, body }: Arrival): unknown {
  if (place === 'path') return path[field];
  if (place !== 'query') return body[field];
  const text = query.get(field) ?? undefined;
  if (text === undefined || schema.type === 'string') return text;
  return schema.type === 'array' ? text.split(',') : Number(text);
}
