/** Whatever goes wrong around the real CLI, no work is handed in twice and no fee is paid twice. */
import { expect, test } from 'vitest';
import { hoursFromNow, makeHash } from '../../../src/sandbox/made-up.js';
import { handIn } from '../../../src/sandbox/taskmarket/deliveries.js';
import { type Listing, WHOLE_BPS } from '../../../src/sandbox/taskmarket/market.js';
import { planAward } from '../../../src/sandbox/taskmarket/requester-writes.js';
import { FIRST } from '../../../src/sandbox/taskmarket/seed.js';
import { recordBid } from '../../../src/sandbox/taskmarket/worker-writes.js';
import { openStore } from '../../../src/store/store.js';
import { call } from '../../support/executable.js';
import { apiError, WALLET, WORKER_WALLET } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';
import { type SeenRequest, startUpstream } from '../../support/upstream.js';
import { confirmed, newTask, startMarket } from './paying.js';

const about = (name: string, more = {}) => ({ taskId: makeHash(name), ...more });
const files = [{ name: 'work.md', text: 'Done.' }];
const isSubmission = ({ url }: SeenRequest) => url.endsWith('/from-keys');
const isWrite = ({ method, url }: SeenRequest) => method === 'POST' && /^\/api\/tasks\/(?!.*upload-url)/.test(url);
const countOwn = (listing?: Listing) =>
  listing?.submissions.filter(({ workerAddress }) => workerAddress === WORKER_WALLET).length;
const auction = { description: 'Auction', reward: '9', duration: 9, mode: 'auction', maxPrice: '9' } as const;

test('each new write whose answer is lost is found on the market, and carried out once', async () => {
  const { serve, addWorker, market, faults, signed } = await startMarket();
  const [requester, worker] = await Promise.all([serve(), addWorker().then((start) => start())]);
  market.post('clock', WALLET, { ...auction, auctionType: 'dutch', auctionFloorPrice: '5' });
  const english = market.post('english', WALLET, { ...auction, auctionType: 'english' });
  recordBid(english, FIRST, '5');
  english.task.bidDeadline = hoursFromNow(0);
  planAward(market, market.find(makeHash('to accept')) as Listing, [{ worker: FIRST, share: WHOLE_BPS }])();

  let carriedOut = 0;
  faults.after = (request) => (isWrite(request) && ++carriedOut ? 'drop' : undefined);
  const writes = [
    [worker, 'claim_task', about('claim')],
    [worker, 'submit_work', about('claim', { files })],
    [worker, 'submit_work', about('hidden', { files })],
    [worker, 'pitch_task', about('pitch', { text: 'Mine' })],
    [worker, 'bid_on_task', about('auction', { priceUsdc: 8 })],
    [worker, 'bid_on_task', about('clock', { priceUsdc: 0.000005 })],
    [worker, 'submit_work', about('benchmark', { proofData: 'Ran it', proofType: 'manual' })],
    [requester, 'select_worker', about('english')],
    [requester, 'rate_worker', about('to accept', { worker: FIRST, rating: 80 })],
  ] as const;
  for (const [client, tool, args] of writes) {
    const codes = [(await confirmed(client, tool, args)).code, (await confirmed(client, tool, args)).code];
    expect([tool, ...codes]).toEqual([tool, 'OUTCOME_UNKNOWN', undefined]);
  }
  expect([carriedOut, signed.length]).toEqual([writes.length, 5]);
});

test('a submission that never arrived goes again once its time is up, unless hidden work could be hiding it', async () => {
  const { addWorker, market, faults } = await startMarket();
  const stateDir = scratchFolder();
  const worker = await (await addWorker())({ SPECGATE_STATE_DIR: stateDir });
  const submit = async (name: string) => (await confirmed(worker, 'submit_work', about(name, { files }))).code;
  faults.before = (request) => (isSubmission(request) ? 'drop' : undefined);
  expect([await submit('bounty'), await submit('hidden')]).toEqual(['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);
  faults.before = undefined;
  expect([await submit('bounty'), countOwn(market.find(makeHash('bounty')))]).toEqual(['OUTCOME_UNKNOWN', 0]);
  await openStore({ stateDir, sandbox: false }).transact(({ db, now }) =>
    db.updateTable('payments').set({ runsUntil: now }).execute(),
  );
  expect([await submit('bounty'), await submit('hidden')]).toEqual([undefined, 'OUTCOME_UNKNOWN']);
  expect(['bounty', 'hidden'].map((name) => countOwn(market.find(makeHash(name))))).toEqual([1, 0]);
});

test('after kill -9, a paid submission that is still on its way is waited for, and then found', async () => {
  const { addWorker, market, faults, payments } = await startMarket();
  const bounty = market.find(makeHash('bounty')) as Listing;
  for (let free = 0; free < 5; free++) handIn(market, bounty, WORKER_WALLET, `Draft ${free}`);
  const start = await addWorker();
  const doomed = await start();
  let letThrough = () => {};
  faults.before = (request, payment) => {
    if (!payment || !isSubmission(request)) return undefined;
    faults.before = undefined;
    process.kill(Number(doomed.pid), 'SIGKILL');
    return new Promise((resolve) => {
      letThrough = () => resolve(undefined);
    });
  };
  const work = about('bounty', { files });
  await expect(confirmed(doomed, 'submit_work', work)).rejects.toThrow('Connection closed');

  const worker = await start();
  expect([(await confirmed(worker, 'submit_work', work)).code, countOwn(bounty)]).toEqual(['OUTCOME_UNKNOWN', 5]);
  letThrough();
  await expect.poll(() => countOwn(bounty)).toBe(6);
  expect((await confirmed(worker, 'submit_work', work)).data.data.submissionId).toBe(bounty.submissions[5].id);
  expect([countOwn(bounty), payments.length]).toEqual([6, 1]);
});

test.each(['before', 'after'] as const)('kill -9 %s a bid is recorded leaves one bid and one fee', async (when) => {
  const { addWorker, faults, payments } = await startMarket();
  const start = await addWorker();
  const doomed = await start();
  faults[when] = ({ headers }) => {
    if (!headers['payment-signature']) return undefined;
    faults[when] = undefined;
    process.kill(Number(doomed.pid), 'SIGKILL');
    return 'drop';
  };
  const bid = about('auction', { priceUsdc: 8 });
  await expect(confirmed(doomed, 'bid_on_task', bid)).rejects.toThrow('Connection closed');
  const worker = await start();
  expect([(await confirmed(worker, 'bid_on_task', bid)).isError, payments.length]).toEqual([false, 1]);
  expect((await call(worker, 'get_spend_status')).data.fees).toMatchObject({ spentUsdc: 0.001, heldUsdc: 0 });
});

test('a refused device key, and an upload that fails, release their money', async () => {
  const { serve, addWorker, market, faults, ledger } = await startMarket();
  const worker = await (await addWorker())();
  market.storage.origin = (await startUpstream(() => apiError(500, 'full'))).url;
  expect((await confirmed(worker, 'submit_work', about('bounty', { files }))).code).toBe('CLI_FAILED');

  faults.before = ({ url }) => (url.endsWith('/key') ? apiError(401, 'revoked') : undefined);
  const { code } = await confirmed(await serve(), 'create_task', newTask());
  expect([code, (await ledger())[0].status]).toEqual(['CLI_FAILED', 'released']);
});
