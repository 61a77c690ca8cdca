/** Carries requests over kept-alive connections. `dispatch` makes no stream for an answer, as `request` and fetch do. */
import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import Agent from 'undici/lib/dispatcher/agent.js';
import { ConfigError } from '../common/errors.js';
import type { HttpResponse } from './connection.js';
import type { Exchange, Transport } from './exchange.js';
import { unreachable, unreadable } from './failures.js';
import { formatTarget } from './request.js';

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** By proxy settings. Connections share sockets, so that a short-lived client leaves none behind. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

export async function undiciTransport(): Promise<Transport> {
  const { env } = process;
  const httpProxy = proxyUrl(env.http_proxy || env.HTTP_PROXY);
  const httpsProxy = proxyUrl(env.https_proxy || env.HTTPS_PROXY);
  const key = `${httpProxy} ${httpsProxy}`;
  const shared = dispatchers.get(key) ?? createDispatcher(httpProxy, httpsProxy);
  dispatchers.set(key, shared);
  const dispatcher = await shared;

  return (request, exchange) => {
    const { origin, method, headers, body } = request;
    headers['accept-encoding'] = 'gzip, br';
    const send = (content?: string | Uint8Array): unknown =>
      dispatcher.dispatch(
        { origin, method, path: formatTarget(request), headers, body: content },
        new Handler(exchange),
      );
    if (!(body instanceof Blob)) send(body);
    else
      body.arrayBuffer().then(
        (bytes) => send(new Uint8Array(bytes)),
        (error) => exchange.fail(unreachable(error)),
      );
  };
}

/** As curl does, this takes a bare `host:port` to mean http. */
function proxyUrl(text = ''): string {
  return text === '' || text.includes('://') ? text : `http://${text}`;
}

async function createDispatcher(httpProxy: string, httpsProxy: string): Promise<Dispatcher> {
  // The exchange has one deadline of its own.
  const options = { headersTimeout: 0, bodyTimeout: 0 };
  if (!httpProxy && !httpsProxy) return new Agent(options);
  const { EnvHttpProxyAgent } = await import('undici');
  try {
    // Most proxies open tunnels to port 443 alone, so plain http is forwarded instead.
    return new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, proxyTunnel: false });
  } catch {
    throw new ConfigError('HTTPS_PROXY or HTTP_PROXY is not a proxy URL. Write it as http://host:port.');
  }
}

class Handler implements Dispatcher.DispatchHandler {
  #encoding = 'identity';
  #decompressor?: Transform;
  #compressedSize = 0;

  constructor(private readonly exchange: Exchange) {}

  /** The socket is open and nothing is written yet, so a request that was given up meanwhile never leaves. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.exchange.isOver) {
      controller.abort(new Error('Given up while connecting'));
      return;
    }
    this.exchange.mayHaveLeft = true;
    this.exchange.abort = (reason) => {
      this.#decompressor?.destroy();
      controller.abort(reason);
    };
  }

  onResponseStart(_: unknown, status: number, headers: HttpResponse['headers']): void {
    this.#encoding = String(headers['content-encoding'] ?? 'identity').toLowerCase();
    this.exchange.begin(status, headers);
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const decompress = DECOMPRESSORS.get(this.#encoding);
    if (decompress) this.#decompress(chunk, decompress);
    else this.exchange.receive(chunk);
  }

  #decompress(chunk: Buffer, createDecompressor: () => Transform): void {
    // What waits to be decompressed is capped too, so no back-pressure is needed.
    this.#compressedSize += chunk.length;
    if (!this.exchange.allows(this.#compressedSize)) return;
    this.#decompressor ??= createDecompressor()
      .on('data', (bytes: Buffer) => this.exchange.receive(bytes))
      .on('end', () => this.exchange.finish())
      .on('error', () => this.exchange.fail(unreadable(this.exchange.status, `valid ${this.#encoding}`)));
    this.#decompressor.write(chunk);
  }

  onResponseEnd(): void {
    if (this.#decompressor) this.#decompressor.end();
    else this.exchange.finish();
  }

  onResponseError(_: unknown, error: Error): void {
    this.exchange.fail(unreachable(error));
  }
}
