/** CLI 1.13 signs whatever price it is quoted, so we ask for the price first, without paying. */
import { randomUUID } from 'node:crypto';
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { splitFieldPath, valuesAt } from '../../common/field-path.js';
import { isLoopback } from '../../common/loopback.js';
import { clip } from '../../common/text.js';
import type { HttpResponse } from '../../http/connection.js';
import { decodeResponse } from '../../http/response.js';
import type { CallContext } from '../../tools/index.js';
import { usdc } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import type { Order, Request } from './order.js';

/** The price is named before any signature is checked. This one is well formed, and nobody's. */
const NO_SIGNATURE = `0x${'0'.repeat(130)}`;
const UPGRADE = 'The operator should run "npm install -g @lucid-agents/taskmarket@latest".';

function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

/** The CLI fetches a quote of its own, which our check cannot bind. */
export function refuseOldCli(version: string, baseUrl: string, request?: Request): void {
  const needsPitchChoice =
    request?.action === 'select-worker' || (request?.action === 'create' && request.body.mode === 'pitch');
  if (needsPitchChoice && !isAtLeast(version, '1.49.0')) {
    const cause = `CLI ${version} is not known to pay the fee for selecting a pitch, so it could not finish a pitch task.`;
    throw new CallError(
      'CLI_TOO_OLD',
      `${cause} It takes 1.49 or later, or another mode. Nothing was paid. ${UPGRADE}`,
    );
  }
  if (isLoopback(new URL(baseUrl).hostname) || isAtLeast(version, '1.21.0')) return;
  throw new CallError('CLI_TOO_OLD', `TaskMarket CLI ${version} is older than 1.21. Nothing was paid. ${UPGRADE}`);
}

export async function refuseBadQuote(
  order: Order,
  amount: bigint,
  version: string,
  context: CallContext,
): Promise<void> {
  const answer = await sendUnpaid(order, context);
  if (!answer) return;
  const body = decodeResponse(answer);
  if (answer.status === 403 && answer.bytes.includes('LEGAL_ACCEPTANCE_REQUIRED')) {
    // Only the CLI holds the receipt for the terms. From 1.49 it checks a quote itself.
    if (isAtLeast(version, '1.49.0')) return;
    const cause = `TaskMarket quotes only to a CLI that has accepted its terms, and CLI ${version} would sign any price.`;
    throw new CallError('CLI_TOO_OLD', `${cause} It takes 1.49 or later. Nothing was paid. ${UPGRADE}`);
  }
  if (answer.status !== 402) {
    const said = clip(body.kind === 'json' ? JSON.stringify(body.value) : '', 600);
    throw new CallError(
      'NO_QUOTE',
      `TaskMarket named no price. Nothing was paid. HTTP ${answer.status} ${said}`,
      answer.status,
    );
  }

  // The CLI signs the first offer, under the domain that this offer gives.
  const [offer] = valuesAt(body.kind === 'json' ? body.value : undefined, splitFieldPath('accepts[]'));
  const terms: Record<string, string> = {
    scheme: 'exact',
    amount: String(amount),
    network: BASE.network,
    asset: BASE.usdc,
    'extra.eip712.domain.chainId': String(BASE.id),
    'extra.eip712.domain.verifyingContract': BASE.usdc,
  };
  for (const [path, approved] of Object.entries(terms)) {
    const [quoted] = valuesAt(offer, splitFieldPath(path));
    if (isSameHex(String(quoted), approved) || (quoted === undefined && path.startsWith('extra.'))) continue;
    throw new CallError(
      'QUOTE_MISMATCH',
      `TaskMarket's quote is not the approved ${usdc(amount)} on ${BASE.name}: its ${path} is ` +
        `${clip(JSON.stringify(quoted ?? null), 80)}, not ${approved}. Nothing was paid. Tell the user.`,
    );
  }
}

/** Nothing for a write that has no quote: a free one would simply be carried out, and an upload is priced afterwards. */
function sendUnpaid({ request, wallet }: Order, context: CallContext): Promise<HttpResponse> | undefined {
  // A key of its own, so that asking can never use up the payment's.
  const options = { writes: false, headers: { 'X-Taskmarket-Idempotency-Key': randomUUID() } };
  if (request.action === 'create')
    return context.send(api, 'POST /tasks', { ...request.body, chainId: BASE.id }, options);
  const added = { body_taskId: request.taskId, workerAddress: wallet, signature: NO_SIGNATURE };
  // An operation is sent only the fields that it declares.
  switch (request.action) {
    case 'claim':
    case 'select-winner':
    case 'submit':
      return undefined;
    case 'select-worker':
      return context.send(api, 'POST /tasks/{taskId}/pitches/select', { ...added, ...request }, options);
    case 'pitch':
      return context.send(api, 'POST /tasks/{taskId}/pitches', { ...added, ...request }, options);
    case 'proof':
      return context.send(api, 'POST /tasks/{taskId}/proofs', { ...added, ...request }, options);
    case 'bid':
      return context.send(api, 'POST /tasks/{taskId}/bids', { ...added, ...request }, options);
    case 'auction-accept':
      return context.send(api, 'POST /tasks/{taskId}/bids/accept', { ...added, ...request }, options);
    default:
      return context.send(api, `POST /tasks/{taskId}/${request.action}`, { ...added, ...request }, options);
  }
}
