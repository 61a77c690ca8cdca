import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import which from 'which';

export const isRoot = process.getuid?.() === 0;

/** What is installed from conda-forge, each line into an environment of its own. */
export const PACKAGES = {
  gitea: ['gitea=1.25.5'],
  kubernetes: ['kubernetes-server=1.34.3', 'etcd=3.4.16'],
  postgres: ['postgresql=18.6'],
};

export type ServerName = keyof typeof PACKAGES;

export const SERVER_NAMES = Object.keys(PACKAGES) as ServerName[];

/** Root runs the servers as nobody, who cannot enter root's home. */
const defaultCache = isRoot ? '/var/cache/specgate-test' : envPaths('specgate-test', { suffix: '' }).cache;

export const CACHE = resolve(process.env.REAL_SERVERS_CACHE || defaultCache);

/** The folder is named after its pins, so that a new pin is a new installation. */
export const locateEnvironment = (server: ServerName) => join(CACHE, PACKAGES[server].join('_').replaceAll('=', '-'));

export function findProgram(server: ServerName, program: string) {
  const path = join(locateEnvironment(server), 'bin', program);
  if (!existsSync(path)) throw new Error(`${path} is missing. Install it with: npm run real:install`);
  return path;
}

export function findChromium() {
  const path = which.sync(process.env.CHROMIUM || 'chromium', { nothrow: true });
  if (!path) throw new Error('Chromium is missing. Install it (Debian: apt-get install chromium), or set CHROMIUM.');
  return path;
}
