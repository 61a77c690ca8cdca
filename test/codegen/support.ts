import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { vi } from 'vitest';
import { generateCommand } from '../../codegen/command.js';
import { compileSpec } from '../../codegen/compile.js';
import { type CompiledSpec, compileValidators } from '../../src/openapi/compiled.js';
import { scratchFolder } from '../support/scratch.js';

export const ROOT = join(import.meta.dirname, '../..');

export function specOf(paths: object, rest: object = {}) {
  return { openapi: '3.1.0', info: { title: 'Test', version: '1' }, paths, ...rest };
}

export const json = (schema: unknown) => ({ content: { 'application/json': { schema } } });
export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

export function apiOf({ operations, validators }: CompiledSpec) {
  return { operations, loadValidators: compileValidators(async () => validators) };
}

export async function compile(spec: object) {
  const compiled = await compileSpec(join(scratchFolder({ 'spec.json': JSON.stringify(spec) }), 'spec.json'));
  // As it would come back from the cache.
  const stored: typeof compiled = JSON.parse(JSON.stringify(compiled));
  return { ...stored, api: apiOf(stored) };
}

/** One `POST /x`, or the reason why it was skipped. */
export async function compileOperation(operation: object, rest: object = {}) {
  const { operations, skipped, api } = await compile(specOf({ '/x': { post: operation }, '/y': { get: {} } }, rest));
  const validators = await api.loadValidators('POST /x');
  const accepts = (name: string, value: unknown) => validators[name].safeParse(value).success;
  return { operation: operations['POST /x'], reason: skipped[0]?.reason, validators, accepts };
}

/** The argument `v`, whose schema is given. */
export async function compileSchema(schema: unknown, schemas: object = {}, openapi = '3.1.0') {
  const requestBody = json({ type: 'object', properties: { v: schema } });
  const { operation, validators, accepts } = await compileOperation(
    { requestBody },
    { openapi, components: { schemas } },
  );
  return { published: operation.arguments.v.schema, validator: validators.v, accepts: (v: unknown) => accepts('v', v) };
}

/** A project of one API, `shop`. */
export function projectOf(spec: object | string, entry: object = {}, files: Record<string, string> = {}) {
  const root = scratchFolder({ 'package.json': '{"type":"module"}', 'openapi/shop.yaml': '', ...files });
  const runtime = relative(join(root, 'openapi'), join(ROOT, 'src/http/index.ts'));
  const list = { runtime, apis: { shop: { spec: 'shop.yaml', ...entry } } };
  writeFileSync(join(root, 'openapi/apis.yaml'), JSON.stringify(list));
  const write = (next: object | string) =>
    writeFileSync(join(root, 'openapi/shop.yaml'), typeof next === 'string' ? next : JSON.stringify(next));
  write(spec);
  return { root, write, generate: (...flags: string[]) => generate(root, ...flags), files: () => filesIn(root) };
}

export async function generate(root: string, ...flags: string[]) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const outcome = await generateCommand(['--root', root, ...flags]).then(
    (code) => ({ code, error: undefined }),
    (error) => ({ code: error.code, error: error.message }),
  );
  const output = write.mock.calls.map(([text]) => text).join('');
  write.mockRestore();
  return { ...outcome, output: output.replaceAll(join(root, '/'), '').replaceAll('\\', '/') };
}

function filesIn(root: string): Record<string, string> {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(root, name), 'utf8')]));
}

/** The compiler's complaints about a project's own files. */
export function typeErrors(root: string) {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const files = ts.sys.readDirectory(root, ['.ts']);
  const program = ts.createProgram(files, { ...options, typeRoots: [join(ROOT, 'node_modules/@types')] });
  return files
    .map((file) => program.getSourceFile(file))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map(
      ({ file, messageText }) =>
        `${file && relative(root, file.fileName)}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
    );
}
