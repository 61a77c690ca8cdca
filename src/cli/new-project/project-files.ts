/** The hand-written part of a new project. */
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { quote } from '../../../codegen/emit/literal.js';
import manifest from '../../../package.json' with { type: 'json' };
import type { CompiledSpec } from '../../openapi/compiled.js';
import { skippedLine } from '../../openapi/describe.js';
import { inferEffect } from '../../openapi/effect.js';
import { overlayStub } from './overlay-stub.js';

interface SpecEntry {
  readonly spec: string;
  readonly allowExternalRefs: boolean;
  /** Where the spec was fetched from. */
  readonly url?: string;
  /** The keys of the operations that become tools. */
  readonly chosen: ReadonlySet<string>;
}

/** This module is bundled into a file of dist/. */
const INSTALLATION = fileURLToPath(new URL('..', import.meta.url));

const SERVER = `// What an MCP client starts, from any folder. It takes the commands and flags of specgate.
import "tsx/esm";
import { runCli } from "specgate";

const { overlays } = await import("./generated/overlays.js");
await runCli(process.argv.slice(2), { overlays });
`;

const formatTest = (writes: readonly string[]): string => `import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

/** The writes that an agent may call. Add one here once you have reviewed it. */
const REVIEWED_WRITES: string[] = [${writes.map(quote).join(', ')}];

test("serves no write that was not reviewed", () => {
  // Listing sends nothing, so any base URL will do.
  const args = ["server.js", "tools", "--json", "--base-url", "http://127.0.0.1:1"];
  const listing = execFileSync(process.execPath, args, { encoding: "utf8", maxBuffer: Infinity });
  const tools: { name: string; effect: string }[] = JSON.parse(listing).tools;
  const writes = tools.filter(({ effect }) => effect !== "read").map(({ name }) => name);
  assert.deepEqual(writes.sort(), REVIEWED_WRITES.sort());
});
`;

const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    lib: ['es2023'],
    module: 'nodenext',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ['src', 'generated', 'test'],
};

/** Texts by path. */
export function projectFiles(spec: CompiledSpec, entry: SpecEntry): Record<string, string> {
  const { name } = spec.service;
  const writes = Object.entries(spec.operations).filter(
    ([key, operation]) => entry.chosen.has(key) && inferEffect(operation) !== 'read',
  );
  return {
    '.gitignore': 'node_modules\n',
    '.npmrc': '# Otherwise npm tries to rebuild specgate, which is linked by path.\nignore-scripts=true\n',
    'README.md': formatReadme(name),
    'package.json': formatJson(buildManifest(name)),
    'tsconfig.json': formatJson(TSCONFIG),
    'openapi/apis.yaml': formatApiList(spec, entry),
    'server.js': SERVER,
    'src/overlay.ts': overlayStub(spec, entry.chosen, entry.url),
    'test/tools.test.ts': formatTest(writes.map(([, operation]) => operation.name)),
  };
}

function buildManifest(name: string): object {
  const { dependencies, devDependencies } = manifest;
  return {
    name: `${name}-mcp`,
    private: true,
    type: 'module',
    scripts: {
      generate: 'specgate generate',
      start: 'node server.js',
      typecheck: 'tsc',
      test: 'specgate generate --check && tsc && tsx --test test/tools.test.ts',
    },
    // By path, since specgate is not on npm.
    dependencies: { specgate: `file:${INSTALLATION}`, tsx: devDependencies.tsx },
    devDependencies: { '@types/node': devDependencies['@types/node'], typescript: dependencies.typescript },
  };
}

function formatApiList(
  { service, operations, skipped }: CompiledSpec,
  { spec, allowExternalRefs, url }: SpecEntry,
): string {
  const entry = {
    spec,
    ...(url && { published: url }),
    ...(allowExternalRefs && { allowExternalRefs }),
    overlay: { module: '../src/overlay.ts', export: 'overlay' },
    ...(skipped.length > 0 && { operations: Object.keys(operations) }),
  };
  const list = stringify({ apis: { [service.name]: entry } });
  if (skipped.length === 0) return list;
  const why = [
    '"generate" stops at a broken operation, so "operations" lists all the others. One that the spec gains is not',
    'generated until you add it there. Delete the list once these are mended:',
    ...skipped.map(skippedLine),
  ];
  return `${why.map((line) => `# ${line}\n`).join('')}${list}`;
}

function formatReadme(name: string): string {
  return `# ${name}

MCP tools for this API, made with specgate. \`src/overlay.ts\` says which operations are tools, and what each may do.

| Command | Does |
|---|---|
| \`npm install\` | Links the installation of specgate that made this project, and installs the rest |
| \`npm run generate\` | Rewrites \`generated/\` after a change in \`openapi/\`, and reports what that did to the tools |
| \`npm test\` | Checks that generated code is current, the types, and which writes are served |
| \`npm start\` | Serves MCP over stdio |
| \`node server.js tools\` | Lists the tools; \`call\` tries one |

Give an MCP client \`node\` and the full path of \`server.js\`, since npm writes to stdout.
The guide is \`node_modules/specgate/docs/your-own-api.md\`.
`;
}

function formatJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
