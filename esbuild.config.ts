/** Bundles the executable and the library into dist/. */
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildOptions, build, type Plugin } from 'esbuild';

const root = import.meta.dirname;

/** Lets esbuild drop an expression whose value nothing uses. */
const pure = (expression: string): string => `/* @__PURE__ */ (() => ${expression})()`;

/** What runs between the spawn and the answer to `tools/list`. */
const START_UP = ['src/cli/run.ts', 'src/cli/commands/serve.ts', 'src/mcp/stdio.ts', 'src/overlays/spec/index.ts'].map(
  (file) => join(root, file),
);

/**
 * esbuild makes a chunk for each set of entry points that shares code, and Node pays for each file that it loads.
 * When every entry point imports all of start-up, that is one chunk in place of forty.
 */
const oneStartUpChunk: Plugin = {
  name: 'one-start-up-chunk',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, async ({ path, kind, resolveDir }) => {
      if ((kind !== 'dynamic-import' && kind !== 'entry-point') || isBuiltin(path)) return undefined;
      const target = await bundler.resolve(path, { kind: 'import-statement', resolveDir });
      if (target.external || target.errors.length > 0) return target;
      return START_UP.includes(target.path)
        ? { path: 'start-up', namespace: 'start-up' }
        : { path: target.path, namespace: 'later' };
    });
    bundler.onLoad({ filter: /./, namespace: 'start-up' }, () => ({
      contents: START_UP.map((file) => `export * from ${JSON.stringify(file)};`).join(''),
      resolveDir: root,
    }));
    bundler.onLoad({ filter: /./, namespace: 'later' }, async ({ path }) => {
      const imports = START_UP.map((file) => `import ${JSON.stringify(file)};`).join('');
      return { contents: `${imports} export ${await exportsOf(path)} from ${JSON.stringify(path)};`, resolveDir: root };
    });
  },
};

/** esbuild cannot see the names in a CommonJS package, and would give `await import()` of one only its default. */
async function exportsOf(file: string): Promise<string> {
  if (file.endsWith('.ts')) return '*';
  const names = Object.keys(await import(pathToFileURL(file).href));
  return `{ ${names.filter((name) => /^\w+$/.test(name)).join(', ')} }`;
}

/** To `import` one of Node's modules runs all its getters, which load web crypto, fs/promises and more. */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => {
      const builtin = `process.getBuiltinModule('${path}')`;
      const names = Object.keys(process.getBuiltinModule(path) ?? {});
      const exports = names.map(
        (name) => `const $${name} = ${pure(`${builtin}.${name}`)}; export { $${name} as ${name} };`,
      );
      return { contents: `export default ${pure(builtin)}; ${exports.join('')}` };
    });
  },
};

/** Leaves out what SDK 1.x would build at every start and the executable never uses. */
const leanSdk: Plugin = {
  name: 'lean-sdk',
  setup(bundler) {
    // Ajv serves `elicitInput` alone. We send the question ourselves, and `isYes` judges the answer.
    bundler.onLoad({ filter: /sdk.dist.esm.validation.ajv-provider\.js$/ }, () => ({
      contents: 'export class AjvJsonSchemaValidator {}',
    }));
    // Marked as pure, the schemas that nothing refers to are dropped. A statement ends before the next unindented word.
    bundler.onLoad({ filter: /sdk.dist.esm.types\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /^((?:export )?const \w+Schema = )(.+?);$(?=\s+^[\w/])/gms,
        `$1${pure('$2')};`,
      ),
    }));
  },
};

const shared: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
};

const launcher: BuildOptions = {
  ...shared,
  entryPoints: { cli: 'src/cli/main.ts' },
  external: ['./run.js'],
  minify: true,
  plugins: [requireBuiltins],
};

/** What is native, or serves the generator alone, stays outside the bundle. */
const executable: BuildOptions = {
  ...shared,
  entryPoints: { run: './src/cli/run.ts', 'compile-spec': './codegen/compile-main.ts' },
  chunkNames: 'cli-[name]-[hash]',
  minify: true,
  plugins: [oneStartUpChunk, requireBuiltins, leanSdk],
  external: [
    'lmdb',
    '@redocly/openapi-core',
    'json-schema-to-zod',
    'openapi-format',
    'openapi-typescript',
    'swagger2openapi',
    'ts-morph',
    'typescript',
  ],
  // The CommonJS packages inside the bundle require Node's own modules.
  banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};

const clients = readdirSync(join(root, 'generated'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => [name, `generated/${name}/client.ts`]);

/** The library shares the SDK and zod with the program that imports it. */
const library: BuildOptions = {
  ...shared,
  entryPoints: { index: 'src/index.ts', runtime: 'src/http/index.ts', ...Object.fromEntries(clients) },
  chunkNames: 'lib-[name]-[hash]',
  packages: 'external',
};

const dist = join(root, 'dist');
mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name.endsWith('.js')) rmSync(join(dist, name));
await Promise.all([launcher, executable, library].map(build));
