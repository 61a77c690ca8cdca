import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const CHECKOUT = join(import.meta.dirname, '../../..');
export const workshop = mkdtempSync(join(tmpdir(), 'specgate-package-'));

export async function run(program: string, args: string[], cwd: string, env: Record<string, string> = {}) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Through npm's own script, which needs no shell on Windows. */
export function npm(args: string[], cwd: string, env?: Record<string, string>) {
  const script = process.env.npm_execpath;
  if (!script) throw new Error('Start this with "npm run test:package".');
  return run(process.execPath, [script, '--no-audit', '--no-fund', '--prefer-offline', ...args], cwd, env);
}

export function folderWith(name: string, files: Record<string, string>) {
  const folder = join(workshop, name);
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  return folder;
}

/** A repository of the working tree as it stands, so that changes are tested before they are committed. */
export async function snapshotRepository() {
  const repository = folderWith('repository', {});
  const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], CHECKOUT);
  for (const file of listed.split('\0').filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(repository, file));
  }
  const git = (...args: string[]) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], repository);
  await git('init');
  await git('add', '--all');
  await git('commit', '--no-gpg-sign', '--message', 'Snapshot');
  return repository;
}

export function megabytesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((bytes, { parentPath, name }) => bytes + statSync(join(parentPath, name)).size, 0) / 1e6;
}
