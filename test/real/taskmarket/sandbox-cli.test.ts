import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeHash } from '../../../src/sandbox/made-up.js';
import { createCli } from '../../../src/sandbox/taskmarket/cli.js';
import { createTaskmarket } from '../../../src/sandbox/taskmarket/index.js';
import { seedMarket } from '../../../src/sandbox/taskmarket/seed.js';
import type { ProgramOutput } from '../../../src/tools/overlay.js';
import { REAL_CLI, startPayingApi, WALLET, WORKER_WALLET } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';

function runReal(argv: string[], env: Record<string, string>) {
  return new Promise<ProgramOutput>((resolve) => {
    const child = execFile(process.execPath, [REAL_CLI, ...argv], { env }, (_, stdout, stderr) =>
      resolve({ exitCode: child.exitCode, stdout, stderr }),
    );
  });
}

function startStandIn(wallet: string) {
  const market = seedMarket(WALLET);
  market.credit(WORKER_WALLET, 1_000_000n);
  return createCli(createTaskmarket(market), market.storage.fetch, wallet);
}

const parsed = ({ exitCode, stdout, stderr }: ProgramOutput) => ({ exitCode, ...JSON.parse(stdout || stderr) });
const create = ['task', 'create', '--description=-V is a flag', '--reward=2.5', '--duration=24', '--tags=a,b'];

it('prints what the real CLI prints, for a payment and for its repeat', async () => {
  const api = await startPayingApi();
  const env = { ...(await api.prepareWallet()), TASKMARKET_IDEMPOTENCY_KEY: randomUUID() };
  const runStandIn = startStandIn(WALLET);

  for (const outcome of [{ ok: true }, { reason: 'idempotency_key_reused', intentStatus: 'completed' }]) {
    const real = parsed(await runReal(create, env));
    expect(real).toMatchObject(outcome);
    expect(parsed(await runStandIn(create, env))).toEqual(real);
  }
  expect(api.signed).toHaveLength(2);
  expect(api.payments).toMatchObject([{ from: WALLET, value: '2500000' }]);
}, 60_000);

it("prints what the real CLI prints, for each of a worker's writes", async () => {
  const api = await startPayingApi();
  const wallet = await api.prepareWallet(WORKER_WALLET);
  const runStandIn = startStandIn(WORKER_WALLET);
  const file = join(scratchFolder({ 'work.md': 'Done.' }), 'work.md');
  for (const [name, ...argv] of [
    ['claim', 'claim'],
    ['claim', 'submit', `--file=${file}`, '--role=final'],
    ['pitch', 'pitch', '--text=Mine', '--duration=2'],
    ['auction', 'bid', '--price=8.5'],
    ['benchmark', 'proof', '--data=Ran it', '--type=manual', '--metric=1.2'],
  ]) {
    const env = { ...wallet, TASKMARKET_IDEMPOTENCY_KEY: randomUUID() };
    const line = ['task', ...argv, '--', makeHash(name)];
    const real = parsed(await runReal(line, env));
    expect(real.ok, real.error).toBe(true);
    // A submission goes under a key of the CLI's own.
    const idempotencyKey =
      argv[0] === 'submit' ? expect.not.stringMatching(env.TASKMARKET_IDEMPOTENCY_KEY) : env.TASKMARKET_IDEMPOTENCY_KEY;
    for (const output of [real, parsed(await runStandIn(line, env))])
      expect(output).toEqual({ ...real, idempotencyKey });
  }
});

it('shows a private task only to a read that the wallet signed', async () => {
  const api = await startPayingApi();
  const headers = { 'x-taskmarket-caller-address': WALLET, 'x-taskmarket-caller-signature': '0x00' };
  expect(await (await fetch(`${api.url}/api/tasks/${makeHash('private')}`, { headers })).json()).toBeNull();
  const signed = await runReal(['task', 'get', '--', makeHash('private')], await api.prepareWallet());
  expect(parsed(signed).data.taskVisibility).toBe('private');
}, 60_000);

it('charges nothing for a signature under another domain', async () => {
  const api = await startPayingApi({
    quote: (offer) => JSON.parse(JSON.stringify(offer).replaceAll('USD Coin', 'Other Coin')),
  });
  expect(parsed(await runReal(create, await api.prepareWallet())).reason).toBe('payment_rejected');
  expect(api.payments).toEqual([]);
}, 60_000);
