/** `npm run real:install`: installs the programs that test/real runs, and leaves alone what is there. */
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { findChromium, isRoot, locateEnvironment, PACKAGES, SERVER_NAMES, type ServerName } from './programs.js';

function run(program: string, args: string[]) {
  execFileSync(program, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}

const isOnPath = (program: string) => which.sync(program, { nothrow: true }) !== null;

function installFromCondaForge(server: ServerName) {
  const folder = locateEnvironment(server);
  // micromamba writes a package's record last, so an installation that was cut short lacks one.
  const records = existsSync(join(folder, 'conda-meta')) ? readdirSync(join(folder, 'conda-meta')) : [];
  const isInstalled = (pin: string) => records.some((record) => record.startsWith(`${pin.replace('=', '-')}-`));
  if (!PACKAGES[server].every(isInstalled)) {
    if (!isOnPath('micromamba')) throw new Error('micromamba is missing. See https://mamba.readthedocs.io');
    rmSync(folder, { recursive: true, force: true });
    const source = ['--override-channels', '--channel', 'conda-forge'];
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...source, ...PACKAGES[server]]);
  }
  console.log(`${server}: ${folder}`);
}

function installChromium() {
  if (!process.env.CHROMIUM && !isOnPath('chromium') && isRoot && isOnPath('apt-get')) {
    run('apt-get', ['update', '-qq']);
    run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', 'chromium']);
  }
  console.log(`chromium: ${findChromium()}`);
}

for (const server of SERVER_NAMES) installFromCondaForge(server);
installChromium();
