/** Installs the peers, and then runs the benchmark in a network namespace that has nothing but loopback. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { isRoot } from '../../real/support/programs.js';
import { installPeers } from './workshop.js';

installPeers();
const unshare = ['--net', ...(isRoot ? [] : ['--map-current-user', '--keep-caps'])];
const run = [process.execPath, ...process.execArgv, join(import.meta.dirname, 'run.ts'), ...process.argv.slice(2)];
const script = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"';
const { status, error } = spawnSync('unshare', [...unshare, 'sh', '-c', script, 'sh', ...run], { stdio: 'inherit' });
if (error) throw error;
process.exit(status ?? 1);
