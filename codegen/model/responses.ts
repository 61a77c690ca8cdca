/** Responses Objects. */
import type { SpecNode } from '../load/spec-node.js';
import { Defect } from '../load/spec-node.js';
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

/** The `Accept` header, unless plain JSON will do. */
export function buildAccept(responses: SpecNode): string | undefined {
  try {
    const offered = listSuccesses(responses).flatMap((node) => sortMedia(node.resolved().at('content')));
    const types = [...new Set(offered.map(({ key }) => key))];
    const json = types.find((type) => chooseEncoding(type) === 'json' && !type.includes('*'));
    return json?.startsWith('application/json') ? undefined : (json ?? (types.join(', ') || undefined));
  } catch (error) {
    // A request can be sent even when the spec is wrong about the answer.
    if (error instanceof Defect) return undefined;
    throw error;
  }
}

function listSuccesses(responses: SpecNode): SpecNode[] {
  const successes = responses.members().filter(({ key }) => key.startsWith('2'));
  return successes.length > 0 ? successes : responses.members().filter(({ key }) => key === 'default');
}
