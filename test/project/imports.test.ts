import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

/** What each part may import, beside itself and `common`. */
const MAY_IMPORT = {
  index: ['app', 'cli', 'tools', 'policy', 'privacy'],
  cli: ['app', 'wire', 'codegen', 'mcp', 'tools', 'settings', 'policy', 'privacy'],
  app: ['mcp', 'overlays', 'sandbox', 'settings', 'codegen', 'generated', 'tools', 'policy', 'privacy', 'wire'],
  mcp: ['tools', 'settings'],
  overlays: ['tools', 'generated', 'settings', 'policy', 'privacy', 'wire'],
  sandbox: ['generated', 'tools', 'wire'],
  tools: ['policy', 'privacy', 'results', 'wire', 'settings'],
  settings: ['policy', 'wire'],
  policy: ['privacy'],
  results: ['privacy'],
  privacy: [],
  codegen: ['wire', 'privacy'],
  generated: ['wire'],
  wire: [],
  common: [],
};

function partOf(file) {
  const [top, folder] = relative(ROOT, file).split(sep);
  return top === 'src' ? folder.replace(/\.ts$/, '') : top;
}

const sources = ['src', 'codegen', 'generated']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, part: partOf(file), text: readFileSync(file, 'utf8') }));

const imports = sources.flatMap(({ file, part, text }) =>
  ts
    .preProcessFile(text)
    .importedFiles.map(({ fileName }) => ({ file: relative(ROOT, file), part, specifier: fileName })),
);

it('runs imports one way', () => {
  const backwards = imports.filter(({ file, part, specifier }) => {
    // The list of overlays is generated, and is the app's way to them.
    if (!/^\..*\.js$/.test(specifier) || file === join('generated', 'overlays.ts')) return false;
    return ![part, 'common', ...MAY_IMPORT[part]].includes(partOf(join(ROOT, dirname(file), specifier)));
  });
  expect(backwards).toEqual([]);
});

it('imports an MCP SDK in src/mcp alone', () => {
  const importers = imports.filter(({ specifier }) => specifier.startsWith('@modelcontextprotocol/'));
  expect(new Set(importers.map(({ part }) => part))).toEqual(new Set(['mcp']));
});

it('keeps the names of upstreams out of the general parts', () => {
  const general = sources.filter(({ part }) =>
    ['codegen', 'tools', 'policy', 'privacy', 'results', 'wire'].includes(part),
  );
  expect(general.filter(({ text }) => /\blax\b|taskmarket|cerase/i.test(text)).map(({ file }) => file)).toEqual([]);
});
