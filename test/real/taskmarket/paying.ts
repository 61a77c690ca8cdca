import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { lazy } from '../../../src/common/lazy.js';
import { latestPayments } from '../../../src/payments/ledger.js';
import { openStore } from '../../../src/store/store.js';
import { scriptedCli } from '../../overlays/taskmarket/fixtures.js';
import { call, connectStdio } from '../../support/executable.js';
import { type Faults, REAL_CLI, startPayingApi, WALLET, WORKER_WALLET } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';

type Client = Parameters<typeof call>[0];

export const newTask = (changes = {}) => ({
  description: 'Count the bees',
  rewardUsdc: 1,
  durationHours: 24,
  source: 'user_authorized',
  ...changes,
});

/** The real CLI in one file, which starts in a fraction of the time. */
const bundledCli = lazy(() => {
  const folder = scratchFolder({ 'package.json': readFileSync(join(REAL_CLI, '../../package.json')) });
  const outfile = join(folder, 'dist/index.js');
  const js = "import{createRequire as from_}from'node:module';const require=from_(import.meta.url);";
  buildSync({
    entryPoints: [REAL_CLI],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    external: ['@xmtp/*', 'readline/promises'],
    banner: { js },
  });
  return pathToFileURL(outfile);
});

/** The real CLI, with the version that a test gives it and a quick `address`. `first` runs before it. */
export function quickCli({ first = '', version = '1.13.0', wallet = WALLET } = {}) {
  return scriptedCli(`${first}
    if (argv[0] === '--version') console.log('${version}');
    else if (argv[0] === 'address') ok({ address: '${wallet}' });
    else import('${bundledCli()}');`);
}

/** A loopback market, a wallet in it, and an empty ledger. */
export async function startMarket(faults: Faults = {}, more: Record<string, string> = {}) {
  const api = await startPayingApi(faults);
  const stateDir = scratchFolder();
  const env = { ...(await api.prepareWallet()), TASKMARKET_CLI: quickCli(), SPECGATE_STATE_DIR: stateDir, ...more };
  const store = openStore({ stateDir, sandbox: false });
  return {
    ...api,
    env,
    serve: (changes = {}) => connectStdio(['serve', 'taskmarket', '--unattended'], { env: { ...env, ...changes } }),
    /** Gives a function that starts a server for the other wallet. Its servers share a ledger of their own. */
    async addWorker() {
      const own = { TASKMARKET_CLI: quickCli({ wallet: WORKER_WALLET }), SPECGATE_STATE_DIR: scratchFolder() };
      const workerEnv = { ...(await api.prepareWallet(WORKER_WALLET)), ...own };
      return (changes = {}) =>
        connectStdio(['serve', 'taskmarket', '--role=earn', '--unattended'], { env: { ...workerEnv, ...changes } });
    },
    /** Newest first. */
    ledger: () => store.transact((transaction) => latestPayments(transaction, 100)),
  };
}

/** The arguments for the write. */
export async function previewed(client: Client, tool: string, args: object) {
  const { data, text } = await call(client, `preview_${tool}`, { ...args });
  if (!data) throw new Error(text);
  return { ...args, confirmationToken: data.confirmationToken };
}

export async function confirmed(client: Client, tool: string, args: object) {
  return call(client, tool, await previewed(client, tool, args));
}
