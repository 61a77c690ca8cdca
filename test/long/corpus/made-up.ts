/** Arguments that a published schema allows. */
import fc from 'fast-check';
import { sample } from 'openapi-sampler';

/** Every one of these must be encoded somewhere. */
const AWKWARD = 'a b&c=d+e;f?g#h%i';

export function madeUp(schema, { skipNonRequired }: { skipNonRequired: boolean }) {
  return sample(withTexts(schema), { skipNonRequired, quiet: true });
}

/** The sampler's own texts are tame, and meet no pattern. A spec's defaults often break its own rules. */
function withTexts({ default: _, properties, items, anyOf, additionalProperties, ...schema }) {
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, withTexts(field)]);
  const text = schema.type === 'string' && !schema.enum && !schema.format ? textFor(schema) : undefined;
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(items && { items: withTexts(items) }),
    ...(anyOf && withTexts({ description: schema.description, ...anyOf[0] })),
    ...(text && { const: text }),
  };
}

function textFor({ pattern, description = '', minLength = 1, maxLength = Math.max(minLength, 200) }) {
  if (description.endsWith('in base64.')) return btoa('file');
  if (!pattern) return AWKWARD.padEnd(minLength, 'x').slice(0, maxLength);
  try {
    const matching = fc.sample(fc.stringMatching(new RegExp(`^(?:${pattern})$`)), { numRuns: 200, seed: 1 });
    return matching.find(
      (text) => text && text.length >= minLength && text.length <= maxLength && text === text.trim(),
    );
  } catch {
    return undefined;
  }
}
