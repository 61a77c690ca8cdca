/** Responses Objects. */
import { isObject } from '../../src/common/json.js';
import { unlessEmpty } from '../../src/common/records.js';
import type { Route } from '../../src/openapi/operation.js';
import { orElse, type SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import type { Schema } from '../normalise/schema.js';
import { chooseEncoding, sortMedia } from './media.js';

export interface Outcome {
  readonly status: string;
  readonly isSuccess: boolean;
  /** By media type, best first. */
  readonly content: readonly (readonly [mediaType: string, schema: Schema])[];
}

export function readOutcomes(responses: SpecNode, definitions: Definitions): Outcome[] {
  const successes = listSuccesses(responses).map(({ key }) => key);
  return responses
    .members()
    .filter(({ key }) => /^([1-5](\d\d|XX)|default)$/i.test(key))
    .map((node) => ({
      status: node.key,
      isSuccess: successes.includes(node.key),
      content: sortMedia(node.resolved().at('content')).map((media) => [
        media.key,
        definitions.read(media.at('schema')),
      ]),
    }));
}

/** The JSON that a success may hold. */
export function listResults(outcomes: readonly Outcome[]): { status: string; mediaType: string; schema: Schema }[] {
  return outcomes.flatMap(({ status, isSuccess, content: [best] }) =>
    isSuccess && best && chooseEncoding(best[0]) === 'json' ? [{ status, mediaType: best[0], schema: best[1] }] : [],
  );
}

type DeclaredAnswers = Pick<Route, 'accept' | 'responseTypes' | 'responseHeaders' | 'redirects'>;

const PLAIN_JSON = 'application/json';
const PRODUCES = 'x-specgate-produces';

/** A reviver for Swagger. The converter forgets an operation's `produces` where a response is shared or has no schema. */
export function keepProduces(value: unknown): unknown {
  if (!isObject(value) || !isObject(value.responses) || !Array.isArray(value.produces) || value.produces.length === 0)
    return value;
  return { ...value, [PRODUCES]: Object.fromEntries(value.produces.map((type) => [type, {}])) };
}

/** A request can be sent even when the spec is wrong about the answer, so defects are passed over. */
export function readDeclaredAnswers(operation: SpecNode): DeclaredAnswers {
  const responses = operation.at('responses');
  const produced = operation.at(PRODUCES);
  const all = orElse(() => responses.members(), []).filter(({ key }) => !key.startsWith('x-'));
  const offers = (produced.exists ? [orElse(() => sortMedia(produced), [])] : listSuccessMedia(responses)).map(
    (media) => media.map(({ key }) => key),
  );
  const headers = all.flatMap((node) => orElse(() => node.resolved().at('headers').members(), []));
  return {
    accept: unlessPlainJson(offers.flatMap(chooseAccepted))?.join(', '),
    responseTypes: unlessPlainJson(offers.flat()),
    responseHeaders: unlessEmpty([...new Set(headers.map(({ key }) => key.toLowerCase()))]),
    redirects: unlessEmpty(all.map(({ key }) => key.toUpperCase()).filter((key) => /^3(?!04)(\d\d|XX)$/.test(key))),
  };
}

/** For each success, its Media Type Objects, best first. */
export function listSuccessMedia(responses: SpecNode): SpecNode[][] {
  const successes = orElse(() => listSuccesses(responses), []);
  return successes.map((node) => orElse(() => sortMedia(node.resolved().at('content')), []));
}

/** JSON where it is offered, with the parameters that the spec gives it: they often name a version. */
function chooseAccepted(offered: readonly string[]): readonly string[] {
  if (offered.includes(PLAIN_JSON)) return [PLAIN_JSON];
  const json = offered.find((type) => chooseEncoding(type) === 'json' && !type.includes('*'));
  return json ? [json] : offered;
}

function unlessPlainJson(types: readonly string[]): string[] | undefined {
  return types.every((type) => type === PLAIN_JSON) ? undefined : [...new Set(types)];
}

function listSuccesses(responses: SpecNode): SpecNode[] {
  const successes = responses.members().filter(({ key }) => key.startsWith('2'));
  return successes.length > 0 ? successes : responses.members().filter(({ key }) => key === 'default');
}
