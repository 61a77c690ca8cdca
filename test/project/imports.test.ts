import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

/** From the top down. A part imports only those below it, so there can be no cycle. */
const LAYERS = [
  'index',
  'cli',
  'app',
  'console',
  'codegen',
  'mcp',
  'overlays',
  'sandbox',
  'scripts',
  'generated',
  'pipeline',
  'payments',
  'policy',
  'tools',
  'results',
  'audit',
  'auth',
  'store',
  'settings',
  'http',
  'openapi',
  'privacy',
  'common',
];
const CORE = [...LAYERS.slice(LAYERS.indexOf('pipeline')), 'scripts', 'codegen'].filter((part) => part !== 'settings');

function findPart(file) {
  const [top, folder] = relative(ROOT, file).split(sep);
  return top === 'src' ? folder.replace(/\.ts$/, '') : top;
}

const sources = ['src', 'codegen', 'generated']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, part: findPart(file), text: readFileSync(file, 'utf8') }));

const imports = sources.flatMap(({ file, part, text }) =>
  ts.preProcessFile(text).importedFiles.map(({ fileName, pos }) => ({
    file: relative(ROOT, file),
    part,
    specifier: fileName,
    isType: /(import|export) type [^;]*$/.test(text.slice(0, pos)),
  })),
);

const local = imports
  // The list of overlays is generated, and is the app's way to them.
  .filter(({ file, specifier }) => /^\..*\.js$/.test(specifier) && file !== join('generated', 'overlays.ts'))
  .map((edge) => ({ ...edge, target: join(dirname(edge.file), edge.specifier).replace(/js$/, 'ts') }));

it('gives every part a layer', () => {
  expect(new Set(sources.map(({ part }) => part))).toEqual(new Set(LAYERS));
});

it('runs imports downwards, those of types too', () => {
  const upwards = local.filter(
    ({ part, target }) => LAYERS.indexOf(findPart(join(ROOT, target))) < LAYERS.indexOf(part),
  );
  expect(upwards).toEqual([]);
});

it('has no cycle among the files that run', () => {
  const targets = new Map(sources.map(({ file }) => [relative(ROOT, file), []]));
  for (const { file, target, isType } of local) if (!isType) targets.get(file).push(target);
  const cleared = new Set();
  function visit(file, trail) {
    expect(trail, file).not.toContain(file);
    if (!cleared.has(file)) for (const target of targets.get(file)) visit(target, [...trail, file]);
    cleared.add(file);
  }
  for (const file of targets.keys()) visit(file, []);
});

it('imports an MCP SDK in src/mcp alone', () => {
  const importers = imports.filter(({ specifier }) => specifier.startsWith('@modelcontextprotocol/'));
  expect(new Set(importers.map(({ part }) => part))).toEqual(new Set(['mcp']));
});

it('keeps upstreams and their ideas out of the core', () => {
  const particular = /\blax\b|taskmarket|cerase|usdc|gateway|verbatim|CLI_/i;
  const found = sources.filter(({ part, text }) => CORE.includes(part) && particular.test(text));
  expect(found.map(({ file }) => relative(ROOT, file))).toEqual([]);
});
