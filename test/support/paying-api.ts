/** A loopback TaskMarket for the real CLI: the sandbox's market, with every signature verified and faults on demand. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type Hex, privateKeyToAddress } from 'viem/accounts';
import { recoverMessageAddress, recoverTypedDataAddress } from 'viem/utils';
import { onTestFinished } from 'vitest';
import { makeHash } from '../../src/sandbox/made-up.js';
import { createTaskmarket } from '../../src/sandbox/taskmarket/index.js';
import { isSame, refusal, type Schemas } from '../../src/sandbox/taskmarket/market.js';
import { KEY_HEADER, offerFor, PAYMENT_HEADER } from '../../src/sandbox/taskmarket/payment.js';
import { seedMarket } from '../../src/sandbox/taskmarket/seed.js';
import type { Storage } from '../../src/sandbox/taskmarket/storage.js';
import { READER_HEADER } from '../../src/sandbox/taskmarket/views.js';
import { scratchFolder } from './scratch.js';
import { relay } from './stand-ins.js';
import { type SeenRequest, startUpstream } from './upstream.js';

export const REAL_CLI = join(
  createRequire(import.meta.url).resolve('@lucid-agents/taskmarket/package.json'),
  '../dist/index.js',
);

const KEYS = new Map<string, Hex>();
function makeWallet(name: string) {
  const key = makeHash(name) as Hex;
  KEYS.set(privateKeyToAddress(key), key);
  return privateKeyToAddress(key);
}

/** It has posted the seed's own tasks, and holds 25 USDC. */
export const WALLET = makeWallet('a test wallet, which holds nothing');
/** The other party to a trade. It holds 1 USDC, for fees. */
export const WORKER_WALLET = makeWallet('a second test wallet, which holds nothing');

export interface SignedPayment {
  path: string;
  key: string;
  from: string;
  to: string;
  value: string;
}

/** An answer in place of the real one, `'drop'` to cut the connection, or nothing to carry on. A promise delays it. */
type Fault = Response | 'drop' | undefined;

export interface Faults {
  /** Changes the offer in a 402. */
  quote?(offer: Schemas['PaymentOffer']): Schemas['PaymentOffer'];
  /** Comes before the market sees a request. `payment` is set on a paid round. */
  before?(request: SeenRequest, payment?: SignedPayment): Fault | Promise<Fault>;
  /** Comes once a payment has settled, before the answer. */
  afterPayment?(payment: SignedPayment): Fault | Promise<Fault>;
  /** Comes once the market has carried out any request, a free one too, before the answer. */
  after?(request: SeenRequest): Fault | Promise<Fault>;
}

/** TaskMarket's error body, for a fault to answer with. */
export function apiError(status: number, reason: string, more?: Record<string, unknown>) {
  return Response.json(refusal(status, reason, reason, more).body, { status });
}

export async function startPayingApi(faults: Faults = {}) {
  const market = seedMarket(WALLET);
  const standIn = createTaskmarket(market);
  market.credit(WORKER_WALLET, 1_000_000n);
  market.storage.origin = await startStorage(market.storage);
  /** Every payment that the wallet signed, and those of them that were charged. */
  const signed: SignedPayment[] = [];
  const payments: SignedPayment[] = [];

  async function answer(request: SeenRequest): Promise<Response | 'drop'> {
    const payment = request.headers[PAYMENT_HEADER] ? await verifiedPayment(request) : undefined;
    if (payment === 'forged') return apiError(400, 'payment_rejected');
    if (payment) signed.push(payment);
    const early = (await faults.before?.(request, payment)) ?? walletSetUp(request);
    if (early) return early;
    if (await isImpostor(request, payment)) return apiError(401, 'unclassified');

    const reply = await relay(standIn, url, await withVerifiedReader(request));
    if (reply.status === 402 && faults.quote) {
      const challenge = (await reply.json()) as Schemas['Challenge'];
      return Response.json({ ...challenge, accepts: challenge.accepts.map(faults.quote) }, { status: 402 });
    }
    if (!reply.ok) return reply;
    if (payment) payments.push(payment);
    return (payment && (await faults.afterPayment?.(payment))) ?? (await faults.after?.(request)) ?? reply;
  }

  const { url, requests } = await startUpstream(async (request, response) => {
    const reply = await answer(request);
    return reply === 'drop' ? response.destroy() : reply;
  });
  return {
    url,
    requests,
    market,
    signed,
    payments,
    faults,
    prepareWallet: (wallet: string = WALLET) => prepareWallet(url, wallet),
  };
}

/** Files lie on a host of their own. */
async function startStorage(storage: Storage) {
  const server = createServer(async (request, response) => {
    const body = request.method === 'PUT' ? await buffer(request) : undefined;
    const reply = await storage.fetch(storage.origin + request.url, { method: request.method, body });
    response.writeHead(reply.status).end(Buffer.from(await reply.arrayBuffer()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A write that names its worker must bear that wallet's signature. On a paid route, the price is named first. */
async function isImpostor({ method, url, body }: SeenRequest, payment?: SignedPayment) {
  const [, taskId, route] = /^\/api\/tasks\/(\w+)\/(.+)$/.exec(url) ?? [];
  if (method !== 'POST' || !route) return false;
  const { workerAddress, signature, artifacts, deviceId, apiToken } = JSON.parse(body);
  if (route.endsWith('/preview')) return apiToken !== `token of ${deviceId}`;
  const message = {
    claim: `taskmarket:claim:${taskId}`,
    pitches: payment && `taskmarket:pitch:${taskId}`,
    proofs: payment && `taskmarket:proof:${taskId}`,
    'submissions/request-upload-url': `taskmarket:submit:${taskId}`,
    'submissions/from-keys': `taskmarket:submit:${taskId}:${artifacts?.map(({ artifactKey }) => artifactKey)}`,
  }[route];
  if (!message) return false;
  return !isSame(await recoverMessageAddress({ message, signature }).catch(() => undefined), workerAddress);
}

async function verifiedPayment({ url, headers }: SeenRequest): Promise<SignedPayment | 'forged'> {
  const { authorization, signature } = JSON.parse(atob(String(headers[PAYMENT_HEADER]))).payload;
  const { from, to, value, validAfter, validBefore } = authorization;
  const message = {
    ...authorization,
    value: BigInt(value),
    validAfter: BigInt(validAfter),
    validBefore: BigInt(validBefore),
  };
  const typedData = { ...offerFor(value).extra?.eip712, message, signature };
  const signer = await recoverTypedDataAddress(typedData as Parameters<typeof recoverTypedDataAddress>[0]);
  const now = Date.now() / 1000;
  const isGood = isSame(signer, from) && validAfter <= now && now < validBefore;
  return isGood ? { path: url, key: String(headers[KEY_HEADER]), from, to, value } : 'forged';
}

/** A bad signature silently gives the anonymous view. */
async function withVerifiedReader(request: SeenRequest) {
  const { [READER_HEADER]: reader, ...anonymous } = request.headers;
  if (!reader) return request;
  const signature = request.headers['x-taskmarket-caller-signature'] as Hex;
  const message = `taskmarket:read:${String(reader).toLowerCase()}`;
  const signer = await recoverMessageAddress({ message, signature }).catch(() => undefined);
  return isSame(signer, String(reader)) ? request : { ...request, headers: anonymous };
}

/** The routes by which the CLI makes its keystore, and later unlocks it. */
function walletSetUp({ url: path, body }: SeenRequest) {
  if (path.startsWith('/api/devices')) {
    const { walletAddress: deviceId } = JSON.parse(body);
    const deviceEncryptionKey = '7'.repeat(64);
    return Response.json({ deviceId, apiToken: `token of ${deviceId}`, deviceEncryptionKey, agentId: '1' });
  }
  if (!path.startsWith('/api/legal/')) return undefined;
  return Response.json({
    acceptanceAvailable: false,
    acceptanceStatement: 'None',
    bundleDigest: `sha256:${'0'.repeat(64)}`,
    documents: [],
    effectiveAt: null,
    enforcementEnabled: false,
    privyAppId: null,
    publishedAt: new Date(0).toISOString(),
    status: 'draft',
    version: '1',
  });
}

const KEYSTORE = join('.taskmarket', 'keystore.json');
const homeAt = (folder: string) => ({ HOME: folder, USERPROFILE: folder });
const keystores = new Map<string, { url: string; keystore: string }>();

/** Gives the environment of a scratch home that holds the wallet. The CLI imports it once, since that takes a second. */
async function prepareWallet(url: string, wallet: string) {
  let imported = keystores.get(wallet);
  if (!imported) {
    const home = scratchFolder();
    const env = { ...homeAt(home), TASKMARKET_API_URL: url, TASKMARKET_IMPORT_KEY: KEYS.get(wallet) };
    await promisify(execFile)(process.execPath, [REAL_CLI, 'wallet', 'import'], { env });
    imported = { url, keystore: readFileSync(join(home, KEYSTORE), 'utf8') };
    keystores.set(wallet, imported);
  }
  // The keystore names the server that unlocks it.
  const home = scratchFolder({ [KEYSTORE]: imported.keystore.replaceAll(imported.url, url) });
  return { ...homeAt(home), TASKMARKET_API_URL: url, TASKMARKET_CLI: REAL_CLI };
}
