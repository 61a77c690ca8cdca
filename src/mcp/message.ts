/** Reads one incoming JSON-RPC message, for any transport, within the limits on size and depth. */
import {
  isJSONRPCErrorResponse,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { parseJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';

export const MAX_MESSAGE_BYTES = 1024 * 1024;
const MAX_DEPTH = 64;

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;

/** A refusal in the protocol's own terms. The SDKs send on the `code` of whatever a handler throws. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly id?: RequestId,
  ) {
    super(message);
  }

  get response(): JSONRPCMessage {
    return { jsonrpc: '2.0', id: this.id, error: { code: this.code, message: this.message } };
  }
}

export function tooLarge(id?: RequestId): RpcError {
  return new RpcError(INVALID_REQUEST, 'The message is larger than 1 MiB. Send less in one call.', id);
}

export function parseMessage(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    throw new RpcError(PARSE_ERROR, 'The message is not JSON.');
  }
}

/** Throws an `RpcError` for what the SDK would drop unanswered, leaving its sender to wait. */
export function checkedMessage(value: unknown): JSONRPCMessage {
  if (isDeeperThan(MAX_DEPTH, value)) throw invalid(value, `The message is nested more than ${MAX_DEPTH} levels deep.`);
  if (isMessage(value)) return value;
  throw invalid(value, 'The message is not a JSON-RPC 2.0 request, notification or response.');
}

/** Tries only the schema that can fit: a parse that fails costs many times one that passes. */
function isMessage(value: unknown): value is JSONRPCMessage {
  if (!isObject(value)) return false;
  if ('method' in value) return 'id' in value ? isJSONRPCRequest(value) : isJSONRPCNotification(value);
  return isJSONRPCResultResponse(value) || isJSONRPCErrorResponse(value);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function invalid(value: unknown, reason: string): RpcError {
  const id = isObject(value) ? value.id : undefined;
  return new RpcError(INVALID_REQUEST, reason, typeof id === 'string' || typeof id === 'number' ? id : undefined);
}

/** From 2026-07-28 on there is no handshake: each message names its version. */
export function isModern(message: JSONRPCMessage): boolean {
  return 'method' in message && message.params?._meta?.['io.modelcontextprotocol/protocolVersion'] !== undefined;
}

/** For a message that has been checked already. */
export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return 'method' in message && 'id' in message;
}
