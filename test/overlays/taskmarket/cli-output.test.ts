import { expect, test } from 'vitest';
import { readOutcome } from '../../../src/overlays/taskmarket/cli-output.js';

const printed = (stdout: string, exitCode: number | null = 0, stderr = '') => ({ exitCode, stdout, stderr });
const failed = (fields: object, before = '') =>
  printed('', 1, `${before}${JSON.stringify({ ok: false, ...fields })}\n`);
const secondRound = (reason: string, more = {}) =>
  failed({
    error: 'POST /api/tasks failed after payment (409): {}',
    idempotencyKey: 'k',
    reason,
    pending: false,
    ...more,
  });
const firstRound = (status: number, more = {}) =>
  failed({ error: `POST /api/tasks failed (${status}): {}`, status, idempotencyKey: 'k', ...more });
const reused = (intentStatus: string, pending: boolean) =>
  secondRound('idempotency_key_reused', { intentStatus, pending });

test.each([
  ['paid', 'a success', printed('{"ok":true,"data":{"taskId":"0x1"}}\n')],
  ['paid', 'a success after a banner, with CRLF', printed('Update available\r\n{"ok":true,"data":{}}\r\n')],
  ['paid', 'a reused key that completed', reused('completed', false)],
  ['held', 'a payment in flight', secondRound('intent_in_flight', { pending: true })],
  ['held', 'a deferred completion', secondRound('intent_completion_deferred', { pending: true })],
  ...['reserved', 'recorded', 'broadcast', 'held'].map(
    (status) => ['held', `a reused key, ${status}`, reused(status, true)] as const,
  ),
  ['held', 'a reused key that failed', reused('failed', false)],
  [
    'held',
    'another reason whose intent completed',
    secondRound('payment_already_spent', { intentStatus: 'completed' }),
  ],
  [
    'held',
    'a reused key in the first round',
    firstRound(409, { reason: 'idempotency_key_reused', intentStatus: 'failed' }),
  ],
  ...[
    'payment_preflight_rejected',
    'payment_rejected',
    'idempotency_key_required',
    'idempotency_check_unavailable',
  ].map((reason) => ['released', reason, secondRound(reason)] as const),
  ['held', 'a rejection that is still pending', secondRound('payment_rejected', { pending: true })],
  ...[
    'payment_already_spent',
    'payment_payer_mismatch',
    'unclassified',
    'payment_landed_action_refused',
    'facilitator_unavailable',
    'new_reason',
  ].map((reason) => ['held', reason, secondRound(reason)] as const),
  ['released', 'a usage error', printed('', 1, "error: unknown option '--mode'\n")],
  ['released', 'local validation', failed({ error: '--max-price is required for auction mode' })],
  ['released', 'a missing keystore, after a prompt', failed({ error: 'Keystore not found at /k.' }, 'Working... ')],
  ['held', 'local words once a write has begun', failed({ error: 'Task not found', idempotencyKey: 'k' })],
  ['released', 'a 4xx in the first round', firstRound(400)],
  ['held', 'a 5xx in the first round', firstRound(503)],
  [
    'held',
    'a second round that quotes a first',
    failed({ error: 'POST /a failed after payment (400): POST /a failed (400)' }),
  ],
  ['held', 'a failed fetch', failed({ error: 'fetch failed', idempotencyKey: 'k' })],
  ...[
    'Failed to fetch device key (401): revoked',
    'Unsupported state or unable to authenticate data',
    'No payment methods accepted by server',
    'POST /api/tasks/0x1/submissions/request-upload-url failed (500): {}',
    'Upload failed (403): expired',
    'connect ECONNREFUSED 127.0.0.1:9',
  ].map((error) => ['released', error, failed({ error, idempotencyKey: 'k' })] as const),
  ['held', 'a paid auction whose answer has no price', failed({ error: 'Cannot convert undefined to a BigInt' })],
  ['held', 'a kill', printed('', null)],
  ['held', 'a kill after a warning', { ...secondRound('payment_rejected'), exitCode: null }],
  ['held', 'a crash', printed('', 1, 'TypeError: boom\n')],
  ['held', 'output that does not parse', printed('{"ok":tr')],
  ['held', 'an ok that is not true', printed('{"ok":"true"}')],
  ['held', 'a line that is no failure', printed('', 1, '{"reason":"payment_rejected"}')],
  ['held', 'silence', printed('')],
  ['released', 'the version', printed('1.13.0\n')],
  ['released', 'help', printed('Usage: taskmarket task create [options]\n')],
])('%s: %s', (status, _, output) => {
  expect(readOutcome(output).status).toBe(status);
});

test("the caller hears the CLI's reason, or that it gave none", () => {
  expect(
    [firstRound(400), printed('', null), printed('', 1, 'boom'), reused('completed', false)].map(readOutcome),
  ).toMatchObject([
    { error: { code: 'CLI_FAILED', status: 400, message: 'Nothing was paid. POST /api/tasks failed (400): {}' } },
    { reason: expect.stringContaining('stopped') },
    { reason: expect.stringContaining('boom') },
    { result: { ok: true } },
  ]);
});
