/** The three ways to answer over HTTP: JSON, an event stream, and a refusal. */
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { RpcError } from '../message.js';

const SERVER_ERROR = -32000;
const CUT_OFF_BYTES = 64 * 1024 * 1024;

/** A request is turned away before any tool sees it. */
export class Refusal extends RpcError {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(SERVER_ERROR, message);
  }
}

export function busy(reason: string): Refusal {
  return new Refusal(503, `${reason} Nothing was done; try again shortly.`, { 'retry-after': '1' });
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  response
    .writeHead(status, {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(text),
      'cache-control': 'no-store',
      ...headers,
    })
    .end(text);
}

export function sendFailure(response: ServerResponse, error: unknown): void {
  const failure = error instanceof RpcError ? error : new Refusal(500, 'The server failed to handle the request.');
  const { status = 400, headers = {} } = failure instanceof Refusal ? failure : {};
  if (response.headersSent) response.destroy();
  else sendJson(response, status, failure.response, headers);
}

/** Opens the event stream if need be. A client that has stopped reading is cut off before it fills our memory. */
export function sendEvent(response: ServerResponse, event: string, data: string): void {
  if (!response.headersSent) {
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store, no-transform' };
    response.writeHead(200, { ...headers, 'x-accel-buffering': 'no' });
  }
  if (response.writableLength > CUT_OFF_BYTES) response.destroy();
  else if (!response.writableEnded) response.write(`event: ${event}\ndata: ${data}\n\n`);
}
