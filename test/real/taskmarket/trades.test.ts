/** Two servers, each with its own wallet and the real CLI, trade on one market. */
import { expect, test } from 'vitest';
import { hoursFromNow, makeHash } from '../../../src/sandbox/made-up.js';
import type { Listing } from '../../../src/sandbox/taskmarket/market.js';
import { call } from '../../support/executable.js';
import { WALLET, WORKER_WALLET } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';
import { startUpstream } from '../../support/upstream.js';
import { confirmed, newTask, startMarket } from './paying.js';

const TEXT = 'There are 41 bees. \u{1F41D}\n';
const FEE = 1000n;
const files = [{ name: 'bees.md', text: TEXT }];
const auction = (auctionType: string, more = {}) => ({ mode: 'auction', auctionType, bidDeadlineHours: 12, ...more });

async function done(client: Parameters<typeof call>[0], tool: string, args: object) {
  const { data, text } = await confirmed(client, tool, args);
  return (data ?? expect.fail(`${tool}: ${text}`)).data;
}

test.each<[string, object, [tool: string, args?: object]?, object?]>([
  ['a bounty with hidden work', { submissionVisibility: 'never' }],
  ['a private bounty', { taskVisibility: 'private', allowedViewers: [WORKER_WALLET] }],
  ['a benchmark', { mode: 'benchmark' }, undefined, { proofData: TEXT, proofType: 'manual', metricValue: '41' }],
  ['a claim', { mode: 'claim' }, ['claim_task']],
  ['an english auction', auction('english'), ['bid_on_task', { priceUsdc: 0.7 }]],
  ['a reverse english auction', auction('reverse_english'), ['bid_on_task', { priceUsdc: 0.7 }]],
  ['a dutch auction', auction('dutch', { auctionFloorPriceUsdc: 0.5 }), ['bid_on_task', { priceUsdc: 0.9 }]],
  [
    'a reverse dutch auction',
    auction('reverse_dutch', { auctionStartPriceUsdc: 0.6 }),
    ['bid_on_task', { priceUsdc: 0.6 }],
  ],
])('%s runs from its posting to its payment', async (_mode, terms, entry, work = { files }) => {
  const { serve, addWorker, market, payments } = await startMarket();
  const [requester, worker] = await Promise.all([serve(), addWorker().then((start) => start())]);
  const before = [WALLET, WORKER_WALLET].map((wallet) => market.getBalance(wallet));

  const { taskId } = await done(requester, 'create_task', newTask(terms));
  const listing = market.find(taskId) as Listing;
  if (entry) await done(worker, entry[0], { taskId, ...entry[1] });
  if (listing.bids.length > 0) {
    expect((await call(requester, 'preview_select_worker', { taskId })).text).toContain('Bids are open until');
    listing.task.bidDeadline = hoursFromNow(0);
    expect((await call(requester, 'list_entries', { taskId })).data.entries).toMatchObject([{ priceUsdc: '0.7' }]);
    await done(requester, 'select_worker', { taskId });
  }
  const { submissionId } = await done(worker, 'submit_work', { taskId, ...work });
  expect((await call(requester, 'read_submission', { taskId, submissionId })).data.text).toBe(TEXT);
  await done(requester, 'award_submissions', {
    taskId,
    winners: [{ worker: WORKER_WALLET, shareBps: 10_000, submissionId }],
  });
  await done(requester, 'rate_worker', { taskId, worker: WORKER_WALLET, rating: 90, feedback: '-V good' });

  const price = BigInt(listing.price ?? 1_000_000);
  const { handedIn } = (await call(worker, 'get_inbox')).data;
  expect(handedIn).toMatchObject([{ taskId, outcome: 'won', paidBaseUnits: String(price), rating: 90 }]);
  const workerFees = BigInt(payments.filter(({ from }) => from === WORKER_WALLET).length) * FEE;
  expect([WALLET, WORKER_WALLET].map((wallet, index) => market.getBalance(wallet) - before[index])).toEqual([
    -price - 2n * FEE,
    price - workerFees,
  ]);
  expect(workerFees).toBe(entry?.[0] === 'bid_on_task' || 'proofData' in work ? FEE : 0n);
});

test('CLI 1.13.0 can pitch, but cannot select a pitch, so it posts no pitch task', async () => {
  const { serve, addWorker, market, signed } = await startMarket();
  const refusal = await call(await serve(), 'preview_create_task', newTask({ mode: 'pitch' }));
  expect([refusal.code, signed]).toEqual(['CLI_TOO_OLD', []]);
  const taskId = makeHash('pitch');
  await done(await (await addWorker())(), 'pitch_task', { taskId, text: '--help\nme', estimatedHours: 3 });
  expect(market.find(taskId)?.pitches.at(-1)).toMatchObject({ pitchText: '--help\nme', estimatedDuration: 3 });
});

test('an image from the work folder arrives byte for byte', async () => {
  const image = Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
  ]);
  const folder = scratchFolder({ 'out/logo.png': image, 'policy.yaml': 'taskmarket: { workDir: out }' });
  const { serve, addWorker } = await startMarket();
  const worker = await (await addWorker())({ SPECGATE_CONFIG: `${folder}/policy.yaml` });
  const taskId = makeHash('own hidden');
  const { submissionId } = await done(worker, 'submit_work', {
    taskId,
    files: [...files, { name: 'a.png', path: 'logo.png' }],
  });
  const requester = await serve();
  const { artifactId } = (await call(requester, 'read_submission', { taskId, submissionId })).data.files[1];
  const { result } = await call(requester, 'read_submission', { taskId, submissionId, artifactId });
  expect(result.content).toContainEqual({ type: 'image', mimeType: 'image/png', data: image.toString('base64') });
});

test('behind a proxy, all that the CLI sends goes through it', async () => {
  const { serve, addWorker, url, market, requests } = await startMarket();
  const proxy = await startUpstream(({ url: target, method, headers, body }) => {
    if (![url, market.storage.origin].includes(new URL(target).origin)) return new Response(null, { status: 403 });
    const passed = Object.entries(headers).filter(([name]) => /^(x-|payment-|content-type)/.test(name));
    return fetch(target, { method, headers: passed as [string, string][], body: body || undefined });
  });
  const env = { http_proxy: new URL(proxy.url).host, no_proxy: '', NO_PROXY: '' };
  const [requester, worker] = [await serve(env), await (await addWorker())(env)];
  requests.length = 0;
  const { taskId } = await done(requester, 'create_task', newTask());
  await done(worker, 'submit_work', { taskId, files });
  const methods = proxy.requests.map(({ method }) => method);
  expect([methods.filter((method) => method !== 'PUT').length, methods.includes('PUT')]).toEqual([
    requests.length,
    true,
  ]);
});
