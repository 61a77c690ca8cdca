/** The OpenAPI Object: from a loaded document to the one operation model. */
import { METHODS, type Service } from '../../src/openapi/operation.js';
import { Defect, orElse, type SpecNode } from '../load/spec-node.js';
import { Definitions } from '../normalise/definitions.js';
import { MarkedFields } from './marked-fields.js';
import { toolNames } from './names.js';
import { buildOperation, type ModelledOperation, type Site } from './operation.js';
import { findRivals } from './rivals.js';
import { Security } from './security.js';
import { readRelativeServer, readServer } from './servers.js';

export interface ModelOptions {
  readonly name: string;
  /** Moves from the start of every path to the end of the server's URL. */
  readonly stripPrefix?: string;
  /** The keys of the operations to model. Default: all. */
  readonly operations?: readonly string[];
}

export interface Skipped {
  readonly key: string;
  readonly name: string;
  readonly defect: Defect;
}

export interface ApiModel {
  readonly service: Service;
  readonly definitions: Definitions;
  readonly operations: readonly ModelledOperation[];
  readonly skipped: readonly Skipped[];
  /** Every operation in the spec, selected or not. */
  readonly keys: readonly string[];
}

export function buildModel(
  root: SpecNode,
  { name, stripPrefix: prefix = '', operations: wanted }: ModelOptions,
): ApiModel {
  const skipped: Skipped[] = [];
  const orSkip = <T>(key: string, toolName: string, make: () => T[]): T[] => {
    try {
      return make();
    } catch (error) {
      if (!(error instanceof Defect)) throw error;
      skipped.push({ key, name: toolName, defect: error });
      return [];
    }
  };

  const paths = root
    .at('paths')
    .members()
    .filter(({ key }) => !key.startsWith('x-'));
  const sites = paths.flatMap((item) => orSkip(item.key, item.key, () => listSites(item, prefix)));
  for (const item of paths) {
    for (const node of orElse(() => item.resolved().at('additionalOperations').members(), [])) {
      const key = `${node.key} ${item.key.slice(prefix.length)}`;
      const defect = node.unsupported(`What the method ${node.key} does is not known, so no policy could judge it.`);
      if (wanted?.includes(key) ?? true) skipped.push({ key, name: node.at('operationId').text ?? key, defect });
    }
  }
  const selection = wanted && new Set(wanted);
  const selected = sites.filter(({ key }) => selection?.has(key) ?? true);
  const names = toolNames(selected);
  const context = {
    definitions: new Definitions(root),
    security: new Security(root),
    markedFields: new MarkedFields(root),
    baseUrl: readServer(root, prefix),
    prefix,
  };
  const built = selected.flatMap((site) => {
    const toolName = names.get(site.key) ?? site.key;
    return orSkip(site.key, toolName, () => [buildOperation(site, toolName, context)]);
  });
  const routes = built.map(({ route }) => route);
  const operations = built.map((one) => ({ ...one, route: { ...one.route, rivals: findRivals(one.route, routes) } }));
  const relativeUrl = context.baseUrl ? undefined : readRelativeServer(root, prefix);
  const service = {
    name,
    baseUrl: context.baseUrl,
    relativeUrl,
    securitySchemes: Object.fromEntries(context.security.schemes),
  };
  return { service, definitions: context.definitions, operations, skipped, keys: sites.map(({ key }) => key) };
}

function listSites(item: SpecNode, prefix: string): Site[] {
  const full = item.key.replace(/^(?!\/)/, '/');
  if (!`${full}/`.startsWith(`${prefix}/`)) throw item.unsupported(`Its path does not begin with ${prefix}.`);
  const path = full.slice(prefix.length) || '/';
  const pathItem = item.resolved();
  return pathItem.members().flatMap((node) => {
    const method = METHODS.find((known) => known === node.key.toUpperCase());
    if (!method || !node.exists) return [];
    const operation = node.resolved();
    return [
      { key: `${method} ${path}`, method, path, id: operation.at('operationId').text, node: operation, pathItem },
    ];
  });
}
