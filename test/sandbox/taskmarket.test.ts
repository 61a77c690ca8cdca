import { randomUUID } from 'node:crypto';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { makeAddress, makeHash } from '../../src/sandbox/made-up.js';
import { SANDBOX_WALLET } from '../../src/sandbox/taskmarket/seed.js';
import { specs, standInFor } from './held-to-spec.js';

const asWallet = { 'x-taskmarket-caller-address': SANDBOX_WALLET };
const [FIRST, SECOND] = [makeAddress('first worker'), makeAddress('second worker')];
const idsOf = ({ data }) => data.tasks.map(({ id }) => id);
const brief = { description: 'New', reward: '2500000', duration: 24 };

function passHours(hours: number) {
  vi.setSystemTime(Date.now() + hours * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
}

function market() {
  const send = standInFor('taskmarket');
  /** Both rounds of a payment. */
  async function pay(path: string, body: object, key: string = randomUUID(), changes = {}) {
    const headers = { 'x-taskmarket-idempotency-key': key };
    const challenge = await send(`POST ${path}`, body, headers);
    if (challenge.status !== 402) return challenge;
    const [{ amount: value, payTo: to }] = challenge.data.accepts;
    const payment = { payload: { authorization: { from: SANDBOX_WALLET, to, value, ...changes } } };
    return send(`POST ${path}`, body, { ...headers, 'payment-signature': btoa(JSON.stringify(payment)) });
  }
  return {
    send,
    pay,
    act: (name: string, action: string, fields = {}) =>
      pay(`/tasks/${makeHash(name)}/${action}`, { taskId: makeHash(name), ...fields }),
    balance: async (address = SANDBOX_WALLET) =>
      (await send(`GET /wallet/balance?address=${address}&chainId=8453`)).data.balanceUsdc,
  };
}

describe('reads', () => {
  it('answers every read of the spec, for every task, with something to hold to the spec', async () => {
    const { send, pay } = market();
    const key = randomUUID();
    await pay('/tasks', { description: 'New', reward: '1', duration: 1 }, key);
    await pay(`/tasks/${makeHash('auction')}/bids`, { taskId: makeHash('auction'), price: '5' });
    const [{ artifacts }] = (await send(`GET /tasks/${makeHash('to award')}/submissions`)).data;
    const taskIds = idsOf(await send('GET /tasks'));
    const query = `address=${SANDBOX_WALLET}&workerAddress=${FIRST}&chainId=8453&idempotencyKey=${key}&includePreviewUrls=media`;
    for (const path of Object.keys(specs.taskmarket.paths).filter((route) => specs.taskmarket.paths[route].get)) {
      const filled = path.replace('{artifactId}', artifacts[0].id).replace('{address}', SANDBOX_WALLET);
      const targets = new Set<string>(taskIds.map((id) => filled.replace('{taskId}', id)));
      const answers = await Promise.all(
        [...targets].map((target) => send(`GET ${target}?${query}`, undefined, asWallet)),
      );
      expect(
        answers.some(({ status, data }) => status === 200 && Object.keys(data).length > 0),
        path,
      ).toBe(true);
    }
  });

  it.each([
    ['tags=python,typescript', ['benchmark', 'bounty']],
    ['q=design%20-bakery', ['to cancel']],
    ['q=%22date%20parser%22', ['bounty']],
    ['minReward=20000000&maxReward=30000000&sort=reward_asc', ['benchmark', 'pitch']],
    ['chainId=4217', ['on Tempo']],
    ['deadlineHours=12', ['claim']],
    ['phase=awaiting_settlement', ['to refund']],
    ['phase=awaiting_settlement&status=open', []],
    [`worker=${FIRST}`, ['finished', 'to accept']],
    [`requester=${SANDBOX_WALLET}`, []],
    ['q=price%20list', []],
  ])('searches for %s', async (query, names) => {
    expect(idsOf(await market().send(`GET /tasks?${query}`))).toEqual(names.map(makeHash));
  });

  it('heeds a cursor under sort newest alone', async () => {
    const { send } = market();
    const secondPage = async (sort: string) => {
      const { nextCursor } = (await send(`GET /tasks?sort=${sort}&limit=2`)).data;
      return idsOf(await send(`GET /tasks?sort=${sort}&limit=2&cursor=${nextCursor}`));
    };
    expect(await secondPage('newest')).toEqual(idsOf(await send('GET /tasks')).slice(2, 4));
    expect(await secondPage('reward_desc')).toEqual(idsOf(await send('GET /tasks?sort=reward_desc&limit=2')));
  });

  it('hides behind status 200 what only the owner may see', async () => {
    const { send } = market();
    expect(await send(`GET /tasks/${makeHash('unknown')}`)).toEqual({ status: 200, data: null });
    expect(await send(`GET /tasks/${makeHash('private')}`)).toEqual({ status: 200, data: null });
    expect((await send(`GET /tasks/${makeHash('private')}`, undefined, asWallet)).data.id).toBe(makeHash('private'));
    const hidden = `GET /tasks/${makeHash('own hidden')}/submissions`;
    expect((await send(hidden)).data).toEqual([]);
    expect((await send(hidden, undefined, asWallet)).data).toHaveLength(1);
  });

  it.each([
    [`/wallet/balance?address=${FIRST}`, 'chain_required'],
    [`/tasks/${makeHash('bounty')}?chainId=4217`, 'chain_conflict'],
    ['/tasks?limit=101', 'invalid_input'],
    ['/tasks?sort=relevance', 'invalid_input'],
  ])('refuses %s', async (target, reason) => {
    expect(await market().send(`GET ${target}`)).toMatchObject({ status: 400, data: { taskmarket: { reason } } });
  });
});

describe('paid writes', () => {
  it('charges a key once, and tells only the payer what became of it', async () => {
    const { send, pay, balance } = market();
    const key = randomUUID();
    const { taskId } = (await pay('/tasks', brief, key)).data;
    expect((await pay('/tasks', brief, key)).data.taskmarket).toMatchObject({ reason: 'idempotency_key_reused' });
    expect(await balance()).toBe('22.500000');
    expect((await send(`GET /intents?idempotencyKey=${key}`)).status).toBe(404);
    expect((await send(`GET /intents?idempotencyKey=${key}`, undefined, asWallet)).data.taskId).toBe(taskId);
  });

  it('moves escrow and fees', async () => {
    const { act, balance } = market();
    const winners = [FIRST, SECOND].map((worker, index) => ({ worker, share: index ? 2500 : 7500 }));
    expect((await act('to award', 'accept-submissions', { winners })).status).toBe(200);
    expect(await balance(SECOND)).toBe('1.000000');
    expect((await act('to accept', 'accept', { worker: FIRST })).status).toBe(200);
    expect((await act('own hidden', 'reject-submission', { worker: SECOND })).status).toBe(200);
    expect((await act('own hidden', 'cancel')).status).toBe(200);
    expect((await act('to refund', 'refund-expired')).status).toBe(200);
    expect((await act('to refund', 'refund-expired')).status).toBe(400);
    expect(await balance()).toBe('26.995000');
  });

  it.each([
    ['bounty', 'cancel', {}],
    ['to award', 'cancel', {}],
    ['to cancel', 'refund-expired', {}],
    ['to award', 'reject-submission', { worker: FIRST.toLowerCase() }],
    ['to award', 'accept-submissions', { winners: [{ worker: FIRST, share: 9999 }] }],
    ['to award', 'accept-submissions', { winners: [{ worker: FIRST, share: 10_000, submissionId: 'another' }] }],
    ['to accept', 'accept-submissions', { winners: [{ worker: FIRST, share: 10_000 }] }],
  ])('charges nothing for what "%s" forbids: %s', async (name, action, fields) => {
    const { act, balance } = market();
    expect((await act(name, action, fields)).data.taskmarket.reason).toBe('payment_preflight_rejected');
    expect(await balance()).toBe('25.000000');
  });

  it.each([
    ['invalid_input', { mode: 'auction' }, undefined, {}],
    ['idempotency_key_required', {}, 'no UUID', {}],
    ['payment_rejected', {}, undefined, { value: '1' }],
    ['payment_rejected', { reward: '25000001' }, undefined, {}],
  ])('refuses a task with %s', async (reason, changes, key, payment) => {
    const { pay, balance } = market();
    expect((await pay('/tasks', { ...brief, ...changes }, key, payment)).data.taskmarket.reason).toBe(reason);
    expect(await balance()).toBe('25.000000');
  });
});

describe('work', () => {
  const signed = { workerAddress: SANDBOX_WALLET, signature: '0x00' };

  it('lists files without their content, links only media, and keeps hidden files from strangers', async () => {
    const { send } = market();
    const listed = await send(`GET /tasks/${makeHash('to award')}/submissions?includePreviewUrls=media`);
    const [file] = listed.data[0].artifacts;
    expect(file).toMatchObject({ fileName: 'work.md', sizeBytes: 31 });
    expect(JSON.stringify(listed.data)).not.toMatch(/textPreview|previewUrl|laptop/);
    const { previewUrl } = (await send(`GET /tasks/${file.taskId}/artifacts/${file.id}/preview`)).data;
    expect(await (await send.fetch(previewUrl, {})).text()).toBe('Lose the laptop. Keep the work.');

    const taskId = makeHash('own hidden');
    const [{ id: submissionId, artifacts }] = (await send(`GET /tasks/${taskId}/submissions`, undefined, asWallet))
      .data;
    expect((await send(`GET /tasks/${taskId}/artifacts/${artifacts[0].id}/preview`)).status).toBe(403);
    const statusFor = async (deviceId: string) =>
      (
        await send(`POST /tasks/${taskId}/submissions/${submissionId}/preview`, {
          taskId,
          submissionId,
          deviceId,
          apiToken: 't',
        })
      ).status;
    expect(await Promise.all([SANDBOX_WALLET, SECOND, FIRST].map(statusFor))).toEqual([200, 200, 403]);
  });

  it('takes a repeated submission again, and charges from the sixth', async () => {
    const { send, act, balance } = market();
    const file = { fileName: 'a.md', mimeType: 'text/markdown', role: 'final', sizeBytes: 1 };
    const { uploadUrl, artifactKey } = (await act('bounty', 'submissions/request-upload-url', { ...signed, ...file }))
      .data;
    const artifacts = [{ ...file, artifactKey, sha256Hash: 'unverified', keccak256Hash: 'unverified' }];
    const submit = (name = 'bounty') => act(name, 'submissions/from-keys', { ...signed, artifacts });
    expect((await submit()).status).toBe(400);
    await send.fetch(uploadUrl, { method: 'PUT', body: 'a' });
    for (let count = 0; count < 6; count++) expect((await submit()).status).toBe(200);
    expect(await balance()).toBe('24.999000');

    expect((await submit('claim')).status).toBe(400);
    await act('claim', 'claim', { ...signed, workerAddress: FIRST });
    expect((await submit('claim')).status).toBe(401);
  });

  it.each([
    ['a second pitch', 'pitch', 'pitches', { ...signed, pitchText: 'Mine' }],
    ['a second claim', 'claim', 'claim', signed],
    ['a bid that is no lower than its own', 'auction', 'bids', { price: '10000000' }],
  ])('refuses %s', async (_what, name, route, fields) => {
    const { act } = market();
    expect([(await act(name, route, fields)).status, (await act(name, route, fields)).status]).toEqual([200, 400]);
  });

  it('closes an auction only after its bids, and on the lowest', async () => {
    const { act } = market();
    expect((await act('auction', 'bids/select-winner')).status).toBe(400);
    await act('auction', 'bids', { price: '9000001' });
    passHours(49);
    expect((await act('auction', 'bids/select-winner')).data.workerAddress).toBe(SECOND);
  });

  it('holds a taker to the clock and to its floor', async () => {
    const { pay } = market();
    const auction = { mode: 'auction', auctionType: 'dutch', maxPrice: '2500000', auctionFloorPrice: '500000' };
    passHours(0);
    const { taskId } = (await pay('/tasks', { ...brief, ...auction, bidDeadline: 2 })).data;
    passHours(0.005);
    const take = (minPrice: string) => pay(`/tasks/${taskId}/bids/accept`, { taskId, minPrice });
    expect((await take('2495001')).status).toBe(400);
    expect((await take('2495000')).data.acceptedPrice).toBe('2495000');
  });

  it('leaves a late requester only the award', async () => {
    const { act } = market();
    passHours(20 + 7 * 24);
    expect((await act('to award', 'reject-submission', { worker: FIRST })).data.error).toBe('decision_window_lapsed');
    expect((await act('to award', 'accept', { worker: FIRST })).status).toBe(200);
  });
});
