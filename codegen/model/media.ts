/** Media Type Objects: which one to send, and which to ask for. */
import type { Body } from '../../src/openapi/operation.js';
import { SpecNode } from '../load/spec-node.js';

export const JSON_PATCH = /json-patch\+json/i;

/** In order of preference. Anything else is bytes. */
const ENCODINGS: readonly (readonly [RegExp, Body['encoding']])[] = [
  [/^application\/json$/, 'json'],
  [/^application\/merge-patch\+json$/, 'json'],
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
  const entries = content.members().filter(({ key }) => MEDIA_TYPE.test(key));
  // From OpenAPI 3.2 on, an entry may be a reference. It stays known by its media type.
  const media = entries.map((entry) => new SpecNode(entry.resolved().value, entry.key, content));
  return media.sort((one, other) => rankMediaType(one.key) - rankMediaType(other.key));
}

function rankMediaType(mediaType: string): number {
  const essence = mediaType.replace(/\s*;.*/, '').toLowerCase();
  const rank = ENCODINGS.findIndex(([pattern]) => pattern.test(essence));
  return rank < 0 ? ENCODINGS.length : rank;
}
