/** Reads incoming JSON-RPC, for any transport, within the limits on size and depth. */
import {
  isJSONRPCErrorResponse,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { ZodType } from 'zod';
import { mayHoldInexactNumber, parseExactJson, parseJson } from '../common/exact-json.js';
import { isDeeperThan, isObject } from '../common/json.js';

export const MAX_MESSAGE_BYTES = 1024 * 1024;
const MAX_DEPTH = 64;
const MAX_BATCH_LENGTH = 100;

/** The one version that has batches. */
export const BATCH_VERSION = '2025-03-26';
/** From this version on there is no handshake: each message names its version. */
export const MODERN_VERSION = '2026-07-28';

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
const UNSUPPORTED_VERSION = -32022;

/** The SDK's type has no room for the null that JSON-RPC demands where the request's id is unknown. */
interface ErrorResponse {
  readonly jsonrpc: '2.0';
  readonly id: RequestId | null;
  readonly error: { readonly code: number; readonly message: string; readonly data?: unknown };
}

export type Reply = JSONRPCMessage | ErrorResponse;
export type Outgoing = Reply | Reply[];

/** A member that is no message is refused alone. */
export type Batch = (JSONRPCMessage | RpcError)[];
export type Incoming = JSONRPCMessage | Batch;

/** A refusal in the protocol's own terms. The SDKs send on the `code` of whatever a handler throws. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly id: RequestId | null = null,
    readonly data?: unknown,
  ) {
    super(message);
  }

  get response(): ErrorResponse {
    return { jsonrpc: '2.0', id: this.id, error: { code: this.code, message: this.message, data: this.data } };
  }
}

export function tooLarge(id?: RequestId): RpcError {
  return new RpcError(INVALID_REQUEST, 'The message is larger than 1 MiB. Send less in one call.', id);
}

export function noBatches(): RpcError {
  return new RpcError(INVALID_REQUEST, `Only protocol ${BATCH_VERSION} has batches. Send one message at a time.`);
}

export function unsupportedVersion(requested: string, id: RequestId): RpcError {
  const data = { supported: [MODERN_VERSION], requested };
  return new RpcError(UNSUPPORTED_VERSION, `Unsupported protocol version. Use ${MODERN_VERSION}.`, id, data);
}

export function parseIncoming(text: string): Incoming {
  let value: unknown;
  try {
    value = parseJson(text);
    if (mayHoldInexactNumber(text)) keepExactArguments(value, parseExactJson(text));
  } catch {
    throw new RpcError(PARSE_ERROR, 'The message is not JSON.');
  }
  return checkIncoming(value);
}

/** A long number in a tool's arguments must reach the upstream as a number. Anywhere else, as in an id, text will do. */
function keepExactArguments(value: unknown, exact: unknown): void {
  const twins = [exact].flat();
  for (const [index, message] of [value].flat().entries()) {
    const twin = twins[index];
    if (!isObject(message) || message.method !== 'tools/call' || !isObject(message.params)) continue;
    if (isObject(twin) && isObject(twin.params)) message.params.arguments = twin.params.arguments;
  }
}

/** Throws an `RpcError` for what the SDK would drop unanswered, leaving its sender to wait. */
export function checkIncoming(value: unknown): Incoming {
  if (isDeeperThan(MAX_DEPTH, value)) throw invalid(value, `The message is nested more than ${MAX_DEPTH} levels deep.`);
  const checked = Array.isArray(value) ? checkBatch(value) : checkMessage(value);
  if (checked instanceof RpcError) throw checked;
  return checked;
}

function checkBatch(values: readonly unknown[]): Batch | RpcError {
  if (values.length === 0 || values.length > MAX_BATCH_LENGTH) {
    return new RpcError(INVALID_REQUEST, `A batch holds from 1 to ${MAX_BATCH_LENGTH} messages.`);
  }
  return values.map((value) => {
    const message = checkMessage(value);
    const standsAlone = !(message instanceof RpcError) && (isHandshake(message) || isModern(message));
    return standsAlone ? invalid(value, 'This message cannot be part of a batch. Send it alone.') : message;
  });
}

function checkMessage(value: unknown): JSONRPCMessage | RpcError {
  return isMessage(value)
    ? value
    : invalid(value, 'The message is not a JSON-RPC 2.0 request, notification or response.');
}

/** Tries only the schema that can fit: a parse that fails costs many times one that passes. */
function isMessage(value: unknown): value is JSONRPCMessage {
  if (!isObject(value)) return false;
  if ('method' in value) return 'id' in value ? isJSONRPCRequest(value) : isJSONRPCNotification(value);
  return isJSONRPCResultResponse(value) || isJSONRPCErrorResponse(value);
}

function invalid(value: unknown, reason: string): RpcError {
  const id = isObject(value) ? value.id : undefined;
  return new RpcError(INVALID_REQUEST, reason, typeof id === 'string' || typeof id === 'number' ? id : null);
}

/** Left to itself, SDK 1.x reports wrong parameters as an internal error, with all of zod's findings. */
export function parseParams<Params>(schema: ZodType<Params>, { id, method, params = {} }: JSONRPCRequest): Params {
  const parsed = schema.safeParse(params);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new RpcError(INVALID_PARAMS, `${method} needs a valid params.${issue?.path.join('.')}. ${issue?.message}.`, id);
}

/** The version that a message names for itself. */
export function readModernVersion(message: JSONRPCMessage): unknown {
  return 'method' in message ? message.params?._meta?.['io.modelcontextprotocol/protocolVersion'] : undefined;
}

export function isModern(message: JSONRPCMessage): boolean {
  return readModernVersion(message) !== undefined;
}

export function isRequest(message: JSONRPCMessage | RpcError): message is JSONRPCRequest {
  return 'method' in message && 'id' in message;
}

export function isHandshake(message: JSONRPCMessage): message is JSONRPCRequest & { method: 'initialize' } {
  return isRequest(message) && message.method === 'initialize';
}

export function listRequests(incoming: Incoming): JSONRPCRequest[] {
  return (Array.isArray(incoming) ? incoming : [incoming]).filter(isRequest);
}

/** The id of the request that a message cancels, if it cancels one. */
export function readCancelledId(message: JSONRPCMessage): unknown {
  return 'method' in message && message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;
}

/**
 * Gathers the replies to a batch, and sends them as one list when the last is in. Call the result once for each request,
 * with no reply for one that was cancelled.
 */
export function gatherReplies(batch: Batch, send: (replies: Reply[]) => void): (reply?: Reply) => void {
  const replies: Reply[] = batch.flatMap((member) => (member instanceof RpcError ? [member.response] : []));
  let missing = listRequests(batch).length;
  if (missing === 0) send(replies);
  return (reply) => {
    if (reply) replies.push(reply);
    if (--missing === 0) send(replies);
  };
}
