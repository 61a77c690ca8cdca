/** Streamable HTTP with no sessions: one server answers every client. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type JSONRPCRequest, type RequestId, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { lazy } from '../../common/lazy.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import {
  BATCH_VERSION,
  gatherReplies,
  type Incoming,
  isHandshake,
  isModern,
  isRequest,
  listRequests,
  MODERN_VERSION,
  noBatches,
  type Outgoing,
  type Reply,
} from '../message.js';
import type { Sender } from '../sender.js';
import { Session } from '../session.js';
import { Refusal, sendEvent, sendJson } from './replies.js';

export type Endpoint = (
  request: IncomingMessage,
  response: ServerResponse,
  incoming: Incoming,
  sender: Sender,
) => unknown;

type Forward = (
  request: JSONRPCRequest,
  sender: Sender,
  response: ServerResponse,
  onReply: (reply: Reply) => void,
) => void;

interface PendingRequest {
  /** The id that the client gave its request. */
  readonly id: RequestId;
  readonly response: ServerResponse;
  onReply(reply: Reply): void;
}

export function streamableEndpoint(toolServer: ToolServer, info: ServerInfo): Endpoint {
  const forward = shareSession(toolServer, info);
  const modern = lazy(async () => (await import('./modern.js')).createModernEndpoint(toolServer, info));

  return (request, response, incoming, sender) => {
    // The header is younger than 2025-03-26, so the protocol reads its absence as that version.
    const version = String(request.headers['mcp-protocol-version'] || BATCH_VERSION);
    if (Array.isArray(incoming)) {
      if (version !== BATCH_VERSION) throw noBatches();
      const gather = gatherReplies(incoming, (replies) => finish(response, replies.length > 0 ? replies : undefined));
      // Each request listens for the client's hanging up.
      response.setMaxListeners(0);
      for (const member of listRequests(incoming)) forward(member, sender, response, gather);
      return;
    }
    if (isModern(incoming) || (/^\d{4}-/.test(version) && version >= MODERN_VERSION)) {
      return modern().then((serve) => serve(Object.assign(request, { auth: sender }), response, incoming));
    }
    if (!isHandshake(incoming) && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const known = [MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS].join(', ');
      throw new Refusal(400, `MCP-Protocol-Version must be one of ${known}.`);
    }
    // With no session, nothing says whose request a cancellation means. A client cancels by hanging up.
    return isRequest(incoming)
      ? forward(incoming, sender, response, (reply) => finish(response, reply))
      : finish(response);
  };
}

/** Clients choose the same ids, so each request travels under one of ours, which leads back to its own response. */
function shareSession(toolServer: ToolServer, info: ServerInfo): Forward {
  const pending = new Map<unknown, PendingRequest>();
  let lastId = 0;

  function sendBack(message: Outgoing, about?: RequestId): void {
    if ('method' in message) {
      const response = pending.get(about)?.response;
      if (response?.req.headers.accept?.includes('text/event-stream'))
        sendEvent(response, 'message', JSON.stringify(message));
    } else if ('id' in message) {
      const request = pending.get(message.id);
      pending.delete(message.id);
      request?.onReply({ ...message, id: request.id });
    }
  }
  const session = new Session(toolServer, info, sendBack, { shared: true });

  return (request, sender, response, onReply) => {
    const id = ++lastId;
    pending.set(id, { id: request.id, response, onReply });
    response.on('close', () => {
      if (!pending.delete(id)) return;
      session.receive({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    });
    session.receive({ ...request, id }, sender);
  };
}

/** Plain JSON, unless progress has made the response a stream. */
function finish(response: ServerResponse, outgoing?: Outgoing): void {
  if (!outgoing) response.writeHead(202).end();
  else if (response.headersSent) {
    sendEvent(response, 'message', JSON.stringify(outgoing));
    response.end();
  } else sendJson(response, 200, outgoing);
}
