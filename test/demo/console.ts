/** `npm run demo -- --console`: two weeks of made-up history, and an agent whose client cannot ask you. */
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { lazy } from '../../src/common/lazy.js';
import { whenStopped } from '../../src/common/stop-signals.js';
import { USDC } from '../../src/overlays/taskmarket/chain.js';
import { type Budget, DAY_MS } from '../../src/payments/budget.js';
import { endAttempt, reserve } from '../../src/payments/ledger.js';
import { formatMoney } from '../../src/payments/money.js';
import { listApprovals } from '../../src/policy/approval.js';
import { openStore, type Store } from '../../src/store/store.js';
import { show } from './screen.js';

const REWARDS = { name: 'TaskMarket rewards', currency: USDC, perDay: 5_000_000n, perPayment: 5_000_000n };
const FEES = { name: 'TaskMarket fees', currency: USDC, perDay: 100_000n };

/** Days ago, the title, and the reward in cents. */
const HISTORY = [
  [13, 'Proofread the release notes', 150],
  [12, 'Translate the quick start into Spanish', 300],
  [10, 'Draw an icon for the settings page', 425],
  [9, 'Find dead links in the manual', 100],
  [7, 'Test the installer on Windows', 250],
  [6, 'Write three taglines', 75],
  [5, 'Record a one-minute screencast', 475],
  [3, 'Check the contrast of the dark theme', 200],
  [2, 'Summarise ten support threads', 325],
] as const;

/** A sandbox cannot go back in time, so these go straight into the ledger. */
async function seedLedger(store: Store) {
  await store.transact(async ({ db, now }) => {
    async function pay(daysAgo: number, budget: Budget, title: string, amount: number, isKnown = true) {
      const then = { db, now: now - daysAgo * DAY_MS };
      const summary = [`Pay ${formatMoney(BigInt(amount), USDC)} for "${title}".`];
      const offer = { amount: String(amount), summary, details: { title }, order: {} };
      const payment = await reserve(then, { request: title, budget, attemptMs: 1 }, offer);
      await endAttempt(then, payment, isKnown ? { status: 'paid', result: {} } : undefined);
    }
    for (const [daysAgo, title, cents] of HISTORY) {
      await pay(daysAgo, REWARDS, title, cents * 10_000);
      await pay(daysAgo - 0.2, FEES, `Award: ${title}`, cents * 100);
    }
    await pay(1, REWARDS, 'Label fifty screenshots', 500_000, false);
  });
}

interface Stage {
  readonly stateDir: string;
  readonly executable: string;
  connect(name: string, canAsk: boolean): Promise<Client>;
}

async function call(client: Client, name: string, args: Record<string, unknown>) {
  const { content } = await client.callTool({ name, arguments: args });
  return (content as [{ text: string }])[0].text;
}

async function preview(client: Client, description: string, rewardUsdc: number) {
  const order = { description, rewardUsdc, durationHours: 48, source: 'user_authorized' };
  const { confirmationToken } = JSON.parse(await call(client, 'taskmarket_preview_create_task', order));
  return { ...order, confirmationToken };
}

async function makeHistory(client: Client) {
  await call(client, 'cerase_create_task', { title: 'Ship the retry helper', status: 'doing' });
  await call(client, 'taskmarket_create_task', await preview(client, 'Suggest a name for my retry helper', 1));
  const greedy = { description: 'Anything', rewardUsdc: 50, durationHours: 24, source: 'user_authorized' };
  await call(client, 'taskmarket_preview_create_task', greedy);
  await call(client, 'taskmarket_create_task', { ...greedy, confirmationToken: 'made-up' });
  await client.close();
}

export async function showConsole({ stateDir, executable, connect }: Stage) {
  const store = openStore({ stateDir, sandbox: true });
  await seedLedger(store);
  await makeHistory(await connect('An earlier chat', true));
  const agent = await connect('Demo client', false);
  show.title('An agent wants to post two tasks on the sandbox. Answer it in the console, and press Ctrl+C when done.');

  const args = [executable, 'console', '--sandbox', `--state-dir=${stateDir}`];
  const startConsole = lazy(() => spawn(process.execPath, args, { stdio: 'inherit' }));
  async function post(description: string, rewardUsdc: number) {
    const order = await preview(agent, description, rewardUsdc);
    let text = await call(agent, 'taskmarket_create_task', order);
    const [, id] = /waits .* specgate approve (\w+)/s.exec(text) ?? [];
    if (id) {
      // No browser opened, so the command prints a link in its place.
      if (!text.includes('specgate tab')) startConsole();
      while ((await store.transact(listApprovals)).some((waiting) => waiting.id === id)) await sleep(500);
      text = await call(agent, 'taskmarket_create_task', order);
    }
    show.call('taskmarket_create_task', `"${description}"`);
    if (text.startsWith('{')) show.answer(`Task ${JSON.parse(text).data.taskId} is posted`);
    else show.refusal(text.replace(/ Nothing was sent.*/s, ''));
  }
  const stopped = whenStopped();
  const posting = Promise.all([
    post('Review my retry helper for race conditions', 2),
    sleep(500).then(() => post('Write a README for the retry helper', 1.25)),
  ]);
  await Promise.race([stopped, posting.then(() => stopped)]);
}
