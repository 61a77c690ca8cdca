/** Streamable HTTP with no sessions: one server answers every client. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { lazy } from '../../common/lazy.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { isModern, isRequest } from '../message.js';
import { MessageTransport } from '../message-transport.js';
import { openSession } from '../session.js';
import { Refusal, sendEvent, sendJson } from './replies.js';

export type Endpoint = (request: IncomingMessage, response: ServerResponse, message: JSONRPCMessage) => unknown;

interface PendingRequest {
  /** The id that the client gave its request. */
  readonly id: RequestId;
  readonly response: ServerResponse;
}

const FIRST_MODERN_VERSION = '2026-07-28';

export function streamableEndpoint(toolServer: ToolServer, info: ServerInfo): Endpoint {
  const answer = sharedServer(toolServer, info);
  const modern = lazy(async () => (await import('../modern/http.js')).createModernEndpoint(toolServer, info));

  return (request, response, message) => {
    const version = String(request.headers['mcp-protocol-version'] ?? '');
    if (isModern(message) || (/^\d{4}-/.test(version) && version >= FIRST_MODERN_VERSION)) {
      return modern().then((serve) => serve(request, response, message));
    }
    const isHandshake = isRequest(message) && message.method === 'initialize';
    if (version && !isHandshake && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const known = [FIRST_MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS].join(', ');
      throw new Refusal(400, `MCP-Protocol-Version must be one of ${known}.`);
    }
    // With no session, nothing says whose request a cancellation means. A client cancels by hanging up.
    return isRequest(message) ? answer(message, response) : response.writeHead(202).end();
  };
}

/** Clients choose the same ids, so each request travels under one of ours, which leads back to its own response. */
function sharedServer(
  toolServer: ToolServer,
  info: ServerInfo,
): (request: JSONRPCRequest, response: ServerResponse) => void {
  const exchanges = new Map<unknown, PendingRequest>();
  let lastId = 0;

  const channel = new MessageTransport((message, options) => {
    const isFinal = !('method' in message);
    const id = isFinal ? message.id : options?.relatedRequestId;
    const exchange = exchanges.get(id);
    if (!exchange) return;
    if (isFinal) {
      exchanges.delete(id);
      finish(exchange.response, { ...message, id: exchange.id });
    } else if (exchange.response.req.headers.accept?.includes('text/event-stream')) {
      sendEvent(exchange.response, 'message', JSON.stringify(message));
    }
  });
  openSession(channel, toolServer, info, { shared: true });

  return (request, response) => {
    const id = ++lastId;
    exchanges.set(id, { id: request.id, response });
    response.on('close', () => {
      if (!exchanges.delete(id)) return;
      channel.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    });
    channel.onmessage?.({ ...request, id });
  };
}

/** Plain JSON, unless progress has made the response a stream. */
function finish(response: ServerResponse, message: JSONRPCMessage): void {
  if (response.headersSent) {
    sendEvent(response, 'message', JSON.stringify(message));
    response.end();
  } else sendJson(response, 200, message);
}
