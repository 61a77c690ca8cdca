/** Bundles the executable and the library into dist/. */
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

const shared: BuildOptions = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
  // Until every part has landed: a module that is missing fails when it is imported, not the build.
  plugins: [
    {
      name: 'unlanded',
      setup(bundler) {
        bundler.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir, importer }) =>
          importer.endsWith('.ts') && !existsSync(join(resolveDir, path.replace(/js$/, 'ts')))
            ? { external: true }
            : undefined,
        );
      },
    },
  ],
};

/** One bundle starts in a third of the time. What is native, or serves the generator alone, stays outside it. */
const executable: BuildOptions = {
  ...shared,
  entryPoints: { cli: 'src/cli/main.ts', 'compile-spec': 'src/app/spec/compile-main.ts' },
  chunkNames: 'cli-[name]-[hash]',
  minify: true,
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
  banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
};

const clients = (
  existsSync('generated') ? readdirSync(join(import.meta.dirname, 'generated'), { withFileTypes: true }) : []
)
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => [name, `generated/${name}/client.ts`]);

/** The library shares the SDK and zod with the program that imports it. */
const library: BuildOptions = {
  ...shared,
  entryPoints: { index: 'src/index.ts', runtime: 'src/wire/index.ts', ...Object.fromEntries(clients) },
  chunkNames: 'lib-[name]-[hash]',
  packages: 'external',
};

const dist = join(import.meta.dirname, 'dist');
for (const name of existsSync(dist) ? readdirSync(dist) : []) {
  if (name.endsWith('.js')) rmSync(join(dist, name));
}
for (const options of [executable, library]) {
  options.entryPoints = Object.fromEntries(
    Object.entries(options.entryPoints ?? {}).filter(([, file]) => existsSync(String(file))),
  );
}
await Promise.all([build(executable), build(library)]);
