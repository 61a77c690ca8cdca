/** The older HTTP+SSE transport: a session is an open event stream, and its client posts messages beside it. */
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Caller } from '../../common/caller.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { type Incoming, listRequests } from '../message.js';
import type { Sender } from '../sender.js';
import { Session } from '../session.js';
import { busy, Refusal, sendEvent } from './replies.js';

/** Proxies and clients drop a stream that stays silent. */
const HEARTBEAT_MS = 20_000;
const MAX_UNREAD_BYTES = 1024 * 1024;

export class SseSessions {
  readonly #open = new Map<string, { session: Session; stream: ServerResponse; owner?: string }>();

  constructor(
    private readonly toolServer: ToolServer,
    private readonly info: ServerInfo,
    private readonly limit: number,
  ) {}

  /** `postTo` is the path at which the client reaches `post`. */
  open(stream: ServerResponse, postTo: string, caller?: Caller): void {
    if (this.#open.size >= this.limit) throw busy('Too many event streams are open.');
    const id = randomUUID();
    const session = new Session(this.toolServer, this.info, (message) =>
      sendEvent(stream, 'message', JSON.stringify(message)),
    );
    this.#open.set(id, { session, stream, owner: caller?.id });
    const heartbeat = setInterval(() => stream.writableEnded || stream.write(':\n\n'), HEARTBEAT_MS).unref();
    stream.on('close', () => {
      clearInterval(heartbeat);
      this.#open.delete(id);
      void session.close();
    });
    sendEvent(stream, 'endpoint', `${postTo}?sessionId=${id}`);
  }

  post(request: IncomingMessage, response: ServerResponse, incoming: Incoming, sender: Sender): void {
    const open = this.#open.get(new URLSearchParams(request.url?.split('?')[1]).get('sessionId') ?? '');
    if (!open || open.owner !== sender.caller?.id)
      throw new Refusal(404, 'There is no such session. Open a new one with GET /sse.');
    if (open.stream.writableLength > MAX_UNREAD_BYTES && listRequests(incoming).length > 0) {
      throw busy('Earlier answers on the event stream are still unread.');
    }
    open.session.receive(incoming, sender);
    response.writeHead(202).end();
  }

  endAll(): void {
    for (const { stream } of this.#open.values()) stream.end();
  }
}
