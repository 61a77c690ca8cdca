import type { ValidatorSources } from '../../src/openapi/compiled.js';
import type { ApiModel } from '../model/api.js';
import { emitObject } from './literal.js';
import { inputSource, zodSource } from './zod-source.js';

export function validatorSources({ operations, definitions }: ApiModel): ValidatorSources {
  const schemas = operations.flatMap(({ inputs }) => Object.values(inputs).map(({ schema }) => schema));
  const byOperation = operations.map(({ site, inputs }) => [
    site.key,
    emitObject(Object.entries(inputs).map(([name, input]) => [name, inputSource(input, definitions)])),
  ]);
  const shared = definitions.reachedFrom(schemas).sort();
  return {
    operations: Object.fromEntries(byOperation),
    definitions: Object.fromEntries(shared.map((name) => [name, zodSource(definitions.get(name), definitions)])),
  };
}
