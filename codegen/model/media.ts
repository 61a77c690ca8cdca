/** Media Type Objects: which one to send, and which to ask for. */
import type { Body } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';

/** In order of preference. Anything else is bytes. */
const ENCODINGS: readonly (readonly [RegExp, Body['encoding']])[] = [
  [/^application\/json$/, 'json'],
  [/^[^*]*[/+]json$/, 'json'],
  [/^application\/x-www-form-urlencoded$/, 'form'],
  [/^multipart\/form-data$/, 'multipart'],
  [/^(\*|application)\/\*(\+json)?$/, 'json'],
  [/^text\/|[/+-](xml|yaml|ndjson|jsonl|graphql|sql|jwt)$/, 'text'],
];

const MEDIA_TYPE = /^[\w.+*-]+\/[\w.+*!#$&^-]+(\s*;[ -~]*)?$/;

export function chooseEncoding(mediaType: string): Body['encoding'] {
  return ENCODINGS[rankMediaType(mediaType)]?.[1] ?? 'binary';
}

/** The well-formed entries of a `content` mapping, best first. */
export function sortMedia(content: SpecNode): SpecNode[] {
  const media = content.members().filter(({ key }) => MEDIA_TYPE.test(key));
  return media.sort((one, other) => rankMediaType(one.key) - rankMediaType(other.key));
}

function rankMediaType(mediaType: string): number {
  const essence = mediaType.replace(/\s*;.*/, '').toLowerCase();
  const rank = ENCODINGS.findIndex(([pattern]) => pattern.test(essence));
  return rank < 0 ? ENCODINGS.length : rank;
}
