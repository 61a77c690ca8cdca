/** Stand-ins for the three upstreams and for TaskMarket's CLI. Their state lives in memory, from one fixed seed. */

import type { Fetch } from '../http/connection.js';
import type { RunProgram } from '../tools/overlay.js';
import { createCerase } from './cerase/index.js';
import { createLax } from './lax/index.js';
import { createCli } from './taskmarket/cli.js';
import { withCounterparts } from './taskmarket/counterparts.js';
import { createTaskmarket } from './taskmarket/index.js';
import { SANDBOX_WALLET, seedMarket } from './taskmarket/seed.js';
import { STORAGE_HOST } from './taskmarket/storage.js';

export function createSandbox(): { readonly fetch: Fetch; readonly runProgram: RunProgram } {
  const market = seedMarket(SANDBOX_WALLET);
  const taskmarket = withCounterparts(createTaskmarket(market), market, SANDBOX_WALLET);
  const standIns = new Map([
    ['lax.sandbox.invalid', createLax()],
    ['taskmarket.sandbox.invalid', taskmarket],
    [STORAGE_HOST, market.storage.fetch],
    ['cerase.sandbox.invalid', createCerase()],
  ]);
  return {
    async fetch(url, init) {
      const { hostname } = new URL(url);
      const standIn = standIns.get(hostname);
      if (!standIn) throw new TypeError(`The sandbox has no stand-in for ${hostname}.`);
      return standIn(url, init);
    },
    runProgram: createCli(taskmarket, market.storage.fetch, SANDBOX_WALLET),
  };
}
