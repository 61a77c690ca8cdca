/** The scratch folder, with the pinned peers in it, and the processes that a run starts. */
import { type ChildProcess, execFile, execFileSync, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import envPaths from 'env-paths';
import type { ServerName } from '../../real/support/programs.js';
import { createWorkspace, type Workspace } from '../../real/support/workspace.js';
import { specOf } from './spec.js';

const PACKAGES = [
  'orval@8.48.0',
  '@ivotoby/openapi-mcp-server@1.16.1',
  '@modelcontextprotocol/server@2.6.0',
  '@modelcontextprotocol/node@2.1',
  'zod@4.7.0',
  '@octokit/openapi@24.0.0',
  'executor@1.5.9',
];
/** orval's generator needs Node 22 or newer, and fastmcp is Python. */
const CONDA_PACKAGES = ['nodejs=24.16.0', 'python=3.12', 'fastmcp=3.1.0'];

const { cache } = envPaths('specgate-bench', { suffix: '' });
const [peers, conda] = [join(cache, 'peers'), join(cache, 'conda')];

export const TOKEN = 'the-bearer-token-of-the-benchmark';
export const CLI = join(import.meta.dirname, '../../../dist/cli.js');
export const program = (name: string) => join(import.meta.dirname, 'programs', name);

export type Command = readonly [file: string, ...args: string[]];
export type Workshop = Awaited<ReturnType<typeof openWorkshop>>;

export function installPeers() {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this as "npm run bench".');
  install(peers, [process.execPath, npm, 'install', '--prefix', peers, '--ignore-scripts', '-E', ...PACKAGES]);
  const channel = ['--override-channels', '-c', 'conda-forge'];
  install(conda, ['micromamba', 'create', '-y', '-p', conda, ...channel, ...CONDA_PACKAGES]);
}

export async function openWorkshop() {
  // Under `peers`, so that what orval generates finds its packages.
  const home = join(peers, `run-${process.pid}`);
  mkdirSync(home);
  const env = { PATH: process.env.PATH, HOME: home, SPECGATE_TOKEN: TOKEN, FASTMCP_CHECK_FOR_UPDATES: 'off' };
  const children = new Set<ChildProcess>();
  const workspaces: Workspace[] = [];
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopServers().finally(() => process.exit(1)));
  process.once('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });

  function start([file, ...args]: Command, more: object = {}, stdio: StdioOptions = ['pipe', 'pipe', 'ignore']) {
    const child = spawn(file, args, { cwd: home, env: { ...env, ...more }, stdio });
    children.add(child);
    return child.once('exit', () => children.delete(child));
  }

  function write(name: string, content: string) {
    const file = join(home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  function openWorkspace(server: ServerName) {
    workspaces.push(createWorkspace(server));
    return workspaces.at(-1);
  }

  /** All but the upstream. */
  async function stopServers() {
    const servers = [...children].filter((child) => child !== upstreamProcess);
    await Promise.all(servers.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    await Promise.all(workspaces.splice(0).map((workspace) => workspace.close()));
  }

  const upstreamProcess = start([process.execPath, program('upstream.mjs')]);
  const [line] = await once(upstreamProcess.stdout, 'data');
  const upstream = String(line).trim();
  return {
    home,
    upstream,
    start,
    write,
    openWorkspace,
    stopServers,
    run: ([file, ...args]: Command, more: object = {}) =>
      promisify(execFile)(file, args, { cwd: home, env: { ...env, ...more }, maxBuffer: 2 ** 28 }),
    spec: write('shop.json', specOf(upstream)),
    github: join(peers, 'node_modules/@octokit/openapi/generated/api.github.com.json'),
    peer: (path: string) => join(peers, 'node_modules', path),
    node24: join(conda, 'bin/node'),
    python: join(conda, 'bin/python'),
  };
}

/** Installs once, and again when the pins change. */
function install(folder: string, [file, ...args]: Command) {
  const stamp = `${folder}.installed`;
  const pins = args.filter((word) => /[@=]\d/.test(word)).join(' ');
  if (existsSync(folder) && existsSync(stamp) && readFileSync(stamp, 'utf8') === pins) return;
  mkdirSync(dirname(folder), { recursive: true });
  execFileSync(file, args, { stdio: ['ignore', process.stderr, process.stderr] });
  writeFileSync(stamp, pins);
}
