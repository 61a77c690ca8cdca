/** Bundles the executable, its helper programs and the library into dist/. */
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type OnResolveArgs, type Plugin } from 'esbuild';

/**
 * What a start and a first call import. These are bundled into the executable, with all that they import in turn.
 * Any other package is loaded from node_modules when the module that imports it first runs.
 */
const START_UP_PACKAGES = [
  '@exodus/bytes',
  '@modelcontextprotocol',
  'ajv-formats',
  'env-paths',
  'fastest-levenshtein',
  'http-link-header',
  'json-schema-to-zod',
  'openapi-fetch',
  'p-limit',
  'picomatch',
  'untildify',
  'zod',
];

/** Large parts that only some starts need. Each is a bundle of its own, so that the others need not even read it. */
const SIDE_BUNDLES = {
  'side-modern-sdk': './src/mcp/modern-sdk.ts',
  'side-undici': 'undici/lib/dispatcher/agent.js',
  'side-yaml': 'yaml',
};

/** Child processes and workers. Code finds one with `new URL('./NAME.js', import.meta.url)`. */
const PROGRAMS = {
  'script-worker': 'src/scripts/worker-main.ts',
  'compile-spec': 'codegen/compile-main.ts',
  'use-proxy': 'src/overlays/taskmarket/use-proxy.ts',
  'read-format-1': 'src/store/format-1/read-main.ts',
};

/** Scripts and styles for a browser, found in the same way. */
const PAGES = { 'console-page': 'src/console/page/main.tsx', 'console-style': 'src/console/page/style.css' };

const root = import.meta.dirname;
const require = createRequire(import.meta.url);

function staysOutside({ path, importer, kind }: OnResolveArgs): boolean {
  if (kind === 'entry-point' || importer.includes('node_modules')) return false;
  return !START_UP_PACKAGES.some((name) => `${path}/`.startsWith(`${name}/`));
}

function canRequire(specifier: string): boolean {
  try {
    return Boolean(require.resolve(specifier));
  } catch {
    return false;
  }
}

/** Leaves the other packages to `require`, and gives each the default export that `import` would. */
const requirePackages: Plugin = {
  name: 'require-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w]/ }, (request) => {
      const { path, namespace } = request;
      if (namespace === 'package' || isBuiltin(path)) return { path, external: true, sideEffects: false };
      return staysOutside(request) && canRequire(path) ? { path, namespace: 'package' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'package' }, ({ path }) => ({
      contents: `export * from '${path}';
        const loaded = require('${path}');
        export default loaded[Symbol.toStringTag] === 'Module' ? loaded.default : loaded;`,
    }));
  },
};

const requireSideBundles: Plugin = {
  name: 'require-side-bundles',
  setup(bundler) {
    for (const [name, entry] of Object.entries(SIDE_BUNDLES)) {
      const isOurs = entry.startsWith('./');
      const target = isOurs ? join(root, entry.replace(/\.ts$/, '.js')) : entry;
      bundler.onResolve({ filter: new RegExp(`${basename(target)}$`) }, ({ path, resolveDir }) =>
        (isOurs ? join(resolveDir, path) : path) === target ? { path: `./${name}.js`, external: true } : undefined,
      );
    }
  },
};

const importPackages: Plugin = {
  name: 'import-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w]/ }, (request) => (staysOutside(request) ? { external: true } : undefined));
  },
};

const shared: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
  logOverride: { 'empty-import-meta': 'error' },
};

/**
 * One CommonJS module, wrapped as the function that src/cli/code-cache.ts calls. A module behind `import()` still runs
 * only on first use.
 */
const executable: BuildOptions = {
  ...shared,
  entryPoints: { executable: 'src/cli/run.ts' },
  format: 'cjs',
  minify: true,
  // Code that comes from V8's cache cannot call `import()`.
  supported: { 'dynamic-import': false },
  define: { 'import.meta': 'importMeta' },
  banner: { js: "(function(module,require,importMeta){'use strict';var exports=module.exports={};" },
  footer: { js: '})' },
  plugins: [requireSideBundles, requirePackages],
};

const sideBundles: BuildOptions = { ...executable, entryPoints: SIDE_BUNDLES, plugins: [] };

/** It requires Node's own modules, since to `import` one runs all its getters, which load web crypto and more. */
const launcher: BuildOptions = {
  ...shared,
  entryPoints: { cli: 'src/cli/main.ts' },
  format: 'iife',
  minify: true,
  define: { 'import.meta': 'importMeta' },
  banner: { js: 'const importMeta=import.meta,require=process.getBuiltinModule;' },
};

const modules: BuildOptions = { ...shared, format: 'esm', splitting: true };

const programs: BuildOptions = {
  ...modules,
  entryPoints: PROGRAMS,
  chunkNames: 'program-[name]-[hash]',
  // The CommonJS packages inside the bundle require Node's own modules.
  banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  plugins: [importPackages],
};

const pages: BuildOptions = {
  ...shared,
  entryPoints: PAGES,
  platform: 'browser',
  format: 'esm',
  target: 'es2022',
  minify: true,
};

const clients = readdirSync(join(root, 'generated'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => [name, `generated/${name}/client.ts`]);

/** The library shares the SDK and zod with the program that imports it. */
const library: BuildOptions = {
  ...modules,
  entryPoints: { index: 'src/index.ts', runtime: 'src/http/index.ts', ...Object.fromEntries(clients) },
  chunkNames: 'lib-[name]-[hash]',
  packages: 'external',
};

const dist = join(root, 'dist');
mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name.endsWith('.js')) rmSync(join(dist, name));
await Promise.all([executable, sideBundles, launcher, programs, pages, library].map(build));
