/** The only user of openapi-typescript. */
import { createRequire } from 'node:module';
import type { GlobalContext, OpenAPI3 } from 'openapi-typescript';
import type { JsonObject } from '../../src/common/json.js';
import { escapeUnseen } from './literal.js';

// By `import`, Node would first scan all 9 MB of the TypeScript compiler for its exports.
const library: typeof import('openapi-typescript') = createRequire(import.meta.url)('openapi-typescript');
const { astToString, oapiRef, resolveRef, transformSchema } = library;

/** The component that holds each operation's flat arguments. No definition can have its name. */
export const ARGUMENTS = '$arguments';

/** `parts` are the `paths` and `components` of a document. */
export function typeSource(parts: JsonObject, marksOneWayFields: boolean): string {
  const document: OpenAPI3 = { openapi: '3.1.0', info: { title: '', version: '' }, ...parts };
  return escapeUnseen(astToString(transformSchema(document, createContext(document, marksOneWayFields))));
}

/** The library's entry point would lint and bundle the document again, which takes longer than all the rest. */
function createContext(document: OpenAPI3, readWriteMarkers: boolean): GlobalContext {
  return {
    additionalProperties: false,
    alphabetize: false,
    arrayLength: false,
    conditionalEnums: false,
    dedupeEnums: false,
    defaultNonNullable: false,
    discriminators: { objects: {}, refsHandled: [] },
    emptyObjectsUnknown: true,
    enum: false,
    enumValues: false,
    excludeDeprecated: false,
    exportType: false,
    generatePathParams: false,
    immutable: false,
    injectFooter: [],
    makePathsEnum: false,
    pathParamsAsTypes: false,
    postTransform: undefined,
    propertiesRequiredByDefault: false,
    readWriteMarkers,
    rootTypes: false,
    rootTypesKeepCasing: false,
    rootTypesNoSchemaPrefix: false,
    silent: true,
    transformProperty: undefined,
    // A client sends a file as a Blob, and a tool takes it as base64 text.
    transform: ({ format }, { path }) =>
      format === 'binary' && !path?.includes(ARGUMENTS) ? oapiRef('#/Blob') : undefined,
    resolve: (reference) => resolveRef(document, reference, { silent: true }),
    get redoc(): never {
      throw new Error('Only linting and bundling need a Redocly configuration.');
    },
  };
}
