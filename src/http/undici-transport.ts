/** Carries requests over kept-alive connections. `dispatch` makes no stream for an answer, as `request` and fetch do. */
import { subscribe } from 'node:diagnostics_channel';
import type { DiagnosticsChannel, Dispatcher } from 'undici';
import Agent from 'undici/lib/dispatcher/agent.js';
import { ConfigError } from '../common/errors.js';
import { toProxyUrl } from './base-url.js';
import type { TlsOptions } from './connection.js';
import { decompress } from './decompress.js';
import type { Exchange, Transport } from './exchange.js';
import { findSystemCode, unreachable } from './failures.js';
import { formatTarget } from './request.js';
import type { HttpResponse } from './response.js';

const SOCKET_CLOSED = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

interface Dispatchers {
  readonly keptAlive: Dispatcher;
  /** Opens a socket for each request. An upstream that dropped one kept socket has often dropped them all. */
  readonly fresh: Dispatcher;
}

/** By proxy and TLS settings. Connections share sockets, so that a short-lived client leaves none behind. */
const dispatchers = new Map<string, Promise<Dispatchers>>();

export async function undiciTransport(tls: TlsOptions = {}): Promise<Transport> {
  const { env } = process;
  const httpProxy = toProxyUrl(env.http_proxy || env.HTTP_PROXY);
  const httpsProxy = toProxyUrl(env.https_proxy || env.HTTPS_PROXY);
  const key = JSON.stringify([httpProxy, httpsProxy, tls]);
  const shared = dispatchers.get(key) ?? createDispatchers(httpProxy, httpsProxy, tls);
  dispatchers.set(key, shared);
  const { keptAlive, fresh } = await shared;

  return (request, exchange) => {
    const { origin, method, headers, body } = request;
    headers['accept-encoding'] = 'gzip, br';
    const send = (content?: string | Uint8Array): void => {
      const options = { origin, method, path: formatTarget(request), headers, body: content };
      const resend = (): unknown => fresh.dispatch(options, new Handler(exchange));
      keptAlive.dispatch(options, new Handler(exchange, exchange.limits.writes ? undefined : resend));
    };
    if (!(body instanceof Blob)) send(body);
    else
      body.arrayBuffer().then(
        (bytes) => send(new Uint8Array(bytes)),
        (error) => exchange.fail(unreachable(error)),
      );
  };
}

async function createDispatchers(httpProxy: string, httpsProxy: string, tls: TlsOptions): Promise<Dispatchers> {
  const ProxyAgent = httpProxy || httpsProxy ? (await import('undici')).EnvHttpProxyAgent : undefined;
  const create = (pipelining: number): Dispatcher => {
    // The exchange has one deadline of its own.
    const options = { headersTimeout: 0, bodyTimeout: 0, pipelining, connect: { ...tls } };
    if (!ProxyAgent) return new Agent(options);
    try {
      // Most proxies open tunnels to port 443 alone, so plain http is forwarded instead.
      return new ProxyAgent({ ...options, httpProxy, httpsProxy, proxyTunnel: false, requestTls: { ...tls } });
    } catch {
      throw new ConfigError('HTTPS_PROXY or HTTP_PROXY is not a proxy URL. Write it as http://host:port.');
    }
  };
  return { keptAlive: create(1), fresh: create(0) };
}

/** A handler is not told of its socket. undici announces that here, straight after `onRequestStart`. */
let starting: Handler | undefined;
subscribe('undici:client:sendHeaders', (message) => {
  if (starting) starting.isSocketReused = (message as DiagnosticsChannel.ClientSendHeadersMessage).socket.bytesRead > 0;
  starting = undefined;
});

class Handler implements Dispatcher.DispatchHandler {
  isSocketReused = false;
  #encoding?: string | string[];

  constructor(
    private readonly exchange: Exchange,
    /** For a read whose kept socket turns out to be closed (RFC 9112, section 9.3.1). */
    private readonly resend?: () => void,
  ) {}

  /** The socket is open and nothing is written yet, so a request that was given up meanwhile never leaves. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.exchange.isOver) {
      controller.abort(new Error('Given up while connecting'));
      return;
    }
    starting = this;
    this.exchange.mayHaveLeft = true;
    this.exchange.abort = (reason) => controller.abort(reason);
  }

  onResponseStart(_: unknown, status: number, headers: HttpResponse['headers']): void {
    this.#encoding = headers['content-encoding'];
    this.exchange.begin(status, headers);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.exchange.receive(chunk)) return;
    controller.pause();
    this.exchange.whenRoom(() => controller.resume());
  }

  onResponseEnd(): void {
    const { exchange } = this;
    const encoding = this.#encoding;
    void exchange.finish(encoding ? (bytes) => decompress(bytes, String(encoding), exchange) : undefined);
  }

  onResponseError(_: unknown, error: Error): void {
    const { exchange, resend } = this;
    const wasStale = this.isSocketReused && exchange.status === 0 && SOCKET_CLOSED.test(findSystemCode(error) ?? '');
    if (resend && wasStale && !exchange.isOver) resend();
    else exchange.fail(unreachable(error));
  }
}
