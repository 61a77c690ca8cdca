/**
 * `npm run bundle -- [--target darwin-arm64] [--out FILE]` packs the build in dist/ as a Claude Desktop extension.
 * SQLite is a native module, so a bundle is for one system: by default, this one.
 */
import { execSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { packExtension } from '@anthropic-ai/mcpb';
import { build } from 'esbuild';
import project from './package.json' with { type: 'json' };
import { FIELDS, toPlaceholder, toVariable } from './src/cli/extension/form.js';

const TARGETS = ['darwin-arm64', 'darwin-x64', 'win32-x64', 'linux-x64', 'linux-arm64'];
const ENTRY = 'dist/extension.js';
const root = import.meta.dirname;

const { target = `${process.platform}-${process.arch}`, out = `${project.name}-${project.version}-${target}.mcpb` } =
  parseArgs({ options: { target: { type: 'string' }, out: { type: 'string' } } }).values;
if (!TARGETS.includes(target))
  throw new Error(`There is no bundle for ${target}. Give --target ${TARGETS.join(', ')}.`);
const [os, cpu] = target.split('-');

const fields = Object.entries(FIELDS);
const manifest = {
  manifest_version: '0.3',
  name: project.name,
  version: project.version,
  description: project.description,
  license: project.license,
  author: { name: project.name },
  tools_generated: true,
  prompts_generated: true,
  compatibility: { platforms: [os], runtimes: { node: project.engines.node } },
  server: {
    type: 'node',
    entry_point: ENTRY,
    mcp_config: {
      command: 'node',
      args: [`\${__dirname}/${ENTRY}`],
      env: Object.fromEntries(fields.map(([key]) => [toVariable(key), toPlaceholder(key)])),
    },
  },
  user_config: Object.fromEntries(fields.map(([key, { flag: _flag, variable: _variable, ...field }]) => [key, field])),
};

const stage = mkdtempSync(join(tmpdir(), 'specgate-bundle-'));
try {
  const built = readdirSync(join(root, 'dist')).filter((name) => /\.(js|css)$/.test(name));
  for (const name of ['package-lock.json', 'LICENSE', ...built.map((file) => `dist/${file}`)])
    cpSync(join(root, name), join(stage, name));
  writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...project, scripts: undefined }));
  writeFileSync(join(stage, 'manifest.json'), JSON.stringify(manifest, undefined, 2));
  const entryPoints = [join(root, 'src/cli/extension/main.ts')];
  await build({
    entryPoints,
    outfile: join(stage, ENTRY),
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
  });
  const install = `npm ci --omit=dev --ignore-scripts --no-audit --no-fund --prefer-offline --os=${os} --cpu=${cpu}`;
  execSync(install, { cwd: stage, stdio: 'inherit' });
  if (!(await packExtension({ extensionPath: stage, outputPath: resolve(out), silent: true })))
    throw new Error('The extension could not be packed.');
  process.stdout.write(`Wrote ${out}\n`);
} finally {
  rmSync(stage, { recursive: true, force: true });
}
