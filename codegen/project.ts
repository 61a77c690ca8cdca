/** openapi/apis.yaml: the APIs of a project. Its paths start at its own folder. */
import { dirname, isAbsolute, join } from 'node:path';
import { suggestion } from '../src/common/suggest.js';
import { isUrl } from '../src/common/text.js';
import { parse, withPlaces } from './load/parse.js';
import { readSource } from './load/source.js';
import { SpecNode } from './load/spec-node.js';
import type { ModelOptions } from './model/api.js';

export interface ApiEntry extends ModelOptions {
  readonly spec: string;
  readonly patch?: string;
  /** Where `--pull` finds the upstream's own document. */
  readonly published?: string;
  readonly allowExternalRefs?: boolean;
  readonly overlay?: { readonly file: string; readonly name: string };
}

export interface Project {
  /** The folder of generated code. */
  readonly output: string;
  /** What generated code imports the HTTP layer from: a package, or a file. */
  readonly runtime: { readonly package: string } | { readonly file: string };
  readonly apis: readonly ApiEntry[];
}

const ENTRY_KEYS = ['spec', 'patch', 'stripPrefix', 'published', 'operations', 'allowExternalRefs', 'overlay'];

export async function readProject(root: string): Promise<Project> {
  const source = await readSource(join(root, 'openapi', 'apis.yaml'));
  const folder = dirname(source.origin);
  return withPlaces(source, async () => {
    const list = only(new SpecNode(await parse(source)), ['runtime', 'apis']);
    const runtime = optionalText(list.at('runtime')) ?? 'specgate/runtime';
    const apis = list
      .at('apis')
      .members()
      .map((node) => readEntry(node, folder));
    if (apis.length === 0) throw list.defect('List at least one API under "apis".');
    return {
      output: join(root, 'generated'),
      runtime: runtime.startsWith('.') ? { file: resolvePath(runtime, folder) } : { package: runtime },
      apis,
    };
  });
}

function readEntry(node: SpecNode, folder: string): ApiEntry {
  if (!/^[a-z][a-z\d_-]*$/.test(node.key)) {
    throw node.defect("An API's name starts with a letter, and holds only a-z, digits, - and _.");
  }
  only(node, ENTRY_KEYS);
  const [patch, published, prefix] = ['patch', 'published', 'stripPrefix'].map((key) => optionalText(node.at(key)));
  const { exists: isSelective } = node.at('operations');
  return {
    name: node.key,
    spec: resolvePath(text(node.at('spec')), folder),
    patch: patch && resolvePath(patch, folder),
    published: published && (isUrl(published) ? published : resolvePath(published, folder)),
    stripPrefix: prefix?.replace(/^\/*/, '/').replace(/\/+$/, ''),
    operations: isSelective ? node.at('operations').items().map(operationKey) : undefined,
    allowExternalRefs: node.at('allowExternalRefs').flag,
    overlay: node.at('overlay').exists ? readOverlayEntry(node.at('overlay'), folder) : undefined,
  };
}

function readOverlayEntry(node: SpecNode, folder: string): ApiEntry['overlay'] {
  const name = text(only(node, ['module', 'export']).at('export'));
  if (!/^[a-z_$][\w$]*$/i.test(name)) throw node.at('export').defect('This must be the name of an export.');
  return { file: resolvePath(text(node.at('module')), folder), name };
}

function operationKey(node: SpecNode): string {
  const [, method, path] = /^([a-z]+) +(\/.*)$/i.exec(text(node)) ?? [];
  if (!method) throw node.defect('Name an operation by method and path, such as GET /jobs/{id}.');
  return `${method.toUpperCase()} ${path}`;
}

function resolvePath(path: string, folder: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

function only(node: SpecNode, keys: readonly string[]): SpecNode {
  const empty = node.members().find(({ exists }) => !exists);
  if (empty) throw empty.defect(`"${empty.key}" has no value. Give it one, or leave it out.`);
  const stray = node.members().find(({ key }) => !keys.includes(key));
  if (!stray) return node;
  throw stray.defect(`"${stray.key}" is not a setting.${suggestion(stray.key, keys) || ` Use ${keys.join(', ')}.`}`);
}

function text(node: SpecNode): string {
  if (!node.text?.trim()) throw node.defect(`"${node.key}" must be given, as text.`);
  return node.text.trim();
}

function optionalText(node: SpecNode): string | undefined {
  return node.exists ? text(node) : undefined;
}
