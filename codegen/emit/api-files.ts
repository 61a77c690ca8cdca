/** The modules of one API. */
import { StructureKind } from 'ts-morph';
import type { ModelledOperation } from '../model/operation.js';
import { listResults } from '../model/responses.js';
import { emitMembers, emitObject, literal, quote } from './literal.js';
import { emitConstant, emitImport, emitModule } from './module.js';
import { ARGUMENTS } from './type-source.js';
import { type TypedApi, typesModule } from './types.js';
import { validatorSources } from './validator-sources.js';

/** By file name. `runtime` is the specifier by which they import the HTTP layer. */
export function apiFiles(api: TypedApi, runtime: string): Record<string, string> {
  const types = typesModule(api);
  return {
    'types.ts': types.text,
    'routes.ts': routesModule(api, runtime),
    'client.ts': clientModule(api, runtime),
    'operations.ts': operationsModule(api, runtime, types.hasOneWayFields),
    'validators.ts': validatorsModule(api, runtime),
  };
}

function routesModule({ service, operations }: TypedApi, runtime: string): string {
  const routes = literal(Object.fromEntries(operations.map(({ site, route }) => [site.key, route])));
  return emitModule(
    [emitImport(runtime, ['type Route', 'type Service'])],
    [
      emitConstant('service', 'Service', literal(service)),
      {
        kind: StructureKind.TypeAlias,
        name: 'Key',
        type: ['', ...operations.map(({ site }) => quote(site.key))].join('\n| ') || 'never',
      },
      emitConstant('routes', 'Readonly<Record<Key, Route>>', routes),
    ],
  );
}

function clientModule({ service }: TypedApi, runtime: string): string {
  const name = service.name.replace(/(?:^|[-_]+)(.?)/g, (_, initial: string) => initial.toUpperCase());
  return emitModule(
    [
      emitImport(runtime, ['type ClientOptions', 'createTypedClient', 'type TypedClient']),
      emitImport('./routes.js', ['routes', 'service']),
      emitImport('./types.js', ['type paths']),
    ],
    [
      {
        kind: StructureKind.ExportDeclaration,
        isTypeOnly: true,
        namedExports: ['components', 'paths'],
        moduleSpecifier: './types.js',
      },
      { kind: StructureKind.ExportDeclaration, isTypeOnly: true, namedExports: ['ClientOptions'] },
      { kind: StructureKind.TypeAlias, isExported: true, name: `${name}Client`, type: 'TypedClient<paths>' },
      {
        kind: StructureKind.Function,
        isExported: true,
        name: `create${name}Client`,
        parameters: [{ name: 'options', type: 'ClientOptions', hasQuestionToken: true }],
        returnType: `${name}Client`,
        statements: ['return createTypedClient<paths>({ ...service, operations: routes }, options);'],
      },
    ],
  );
}

function operationsModule(api: TypedApi, runtime: string, hasOneWayFields: boolean): string {
  const through = (helper: string, type: string): string => (hasOneWayFields ? `${helper}<${type}>` : type);
  const properties = api.operations.map((operation) => ({
    name: quote(operation.site.key),
    type: emitObject([
      ['arguments', through('Writable', `components["schemas"][${quote(ARGUMENTS)}][${quote(operation.site.key)}]`)],
      ['result', through('Readable', resultType(operation, api))],
    ]),
  }));
  const operations = api.operations.map(({ site: { key }, tool }): [string, string] => [
    key,
    emitObject(emitMembers(tool), `routes[${quote(key)}]`),
  ]);
  const members = Object.entries({
    loadValidators: 'lazyValidators(() => import("./validators.js"))',
    operations: emitObject(operations),
  });
  return emitModule(
    [
      emitImport(runtime, ['type Api', 'lazyValidators']),
      emitImport('./routes.js', ['routes', 'service']),
      emitImport('./types.js', [
        'type components',
        'type paths',
        ...(hasOneWayFields ? ['type Readable', 'type Writable'] : []),
      ]),
    ],
    [
      { kind: StructureKind.Interface, isExported: true, name: 'Signatures', properties },
      emitConstant('api', 'Api<Signatures>', emitObject(members, 'service')),
    ],
  );
}

function resultType({ site: { key, path, method } }: ModelledOperation, { outcomes }: TypedApi): string {
  // openapi-typescript knows no QUERY, so the typed client has none.
  if (method === 'QUERY') return 'unknown';
  const responses = `paths[${quote(path)}][${quote(method.toLowerCase())}]["responses"]`;
  const types = listResults(outcomes.get(key) ?? []).map(
    ({ status, mediaType }) => `${responses}[${quote(status)}]["content"][${quote(mediaType)}]`,
  );
  return types.join(' | ') || 'unknown';
}

function validatorsModule(api: TypedApi, runtime: string): string {
  const sources = validatorSources(api);
  const emitTable = (part: keyof typeof sources) =>
    emitConstant(
      part,
      `ValidatorTable[${quote(part)}]`,
      emitObject(
        Object.entries(sources[part]).map(([name, source]) => [name, `(${source === '{}' ? '' : 'z'}) => (${source})`]),
      ),
    );
  return emitModule(
    [emitImport(runtime, ['type ValidatorTable'])],
    [emitTable('operations'), emitTable('definitions')],
  );
}
