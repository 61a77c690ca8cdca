/** Where a request may come from: the Host and Origin checks against DNS rebinding. */

import type { IncomingMessage, ServerResponse } from 'node:http';
import { getResourceUrl } from '../../auth/settings.js';
import { ConfigError } from '../../common/errors.js';
import { isLoopback } from '../../common/loopback.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { HttpOptions } from '../http-settings.js';
import { Refusal } from './replies.js';

const SET_A_TOKEN = 'Set SPECGATE_TOKEN to a long random secret';
const HOST_NOT_ALLOWED = 'This Host is not allowed. The operator can list it in --allowed-hosts.';

/** Refuses a set-up that would hand the tools to strangers. `address` is where we listen, if that is ours to say. */
export function checkExposure(toolServer: ToolServer, options: HttpOptions, address?: string): void {
  if (options.auth && (options.token !== undefined || isOpenOnPurpose(options))) {
    const other = options.token === undefined ? '--public or --behind-gateway' : 'a shared token (SPECGATE_TOKEN)';
    throw new ConfigError(
      `"auth" asks every caller who they are, and ${other} lets them in unnamed. Keep one of them.`,
    );
  }
  if (asksForToken(options)) return;
  if (address !== undefined && !isLoopback(address) && !isOpenOnPurpose(options)) {
    const cures = 'listen on 127.0.0.1, or use --public (a read-only demo) or --behind-gateway (Cerase alone)';
    throw new ConfigError(`Anyone who can reach ${address} could call the tools. ${SET_A_TOKEN}, ${cures}.`);
  }
  if (toolServer.spends) {
    const cures = 'or leave those tools out with --read-only, --tools or --public';
    throw new ConfigError(`Any program that can reach the port could spend money. ${SET_A_TOKEN}, ${cures}.`);
  }
}

export function asksForToken({ token, auth }: HttpOptions): boolean {
  return token !== undefined || auth !== undefined;
}

function isOpenOnPurpose(options: HttpOptions): boolean {
  return options.public === true || options.behindGateway === true;
}

export class Access {
  readonly #hosts: ReadonlySet<string>;
  readonly #origins: ReadonlySet<string>;
  readonly #acceptsAnyHost: boolean;
  readonly #isLocalOnly: boolean;

  constructor(options: HttpOptions) {
    const { host, allowedHosts = [], allowedOrigins = [], auth } = options;
    const ownHosts = [host, auth && new URL(getResourceUrl(auth)).host].filter((name) => name !== undefined);
    this.#hosts = new Set([...allowedHosts, ...ownHosts].map((name) => name.toLowerCase()));
    this.#origins = new Set(allowedOrigins.map(asBrowsersWriteIt));
    this.#acceptsAnyHost = options.behindGateway === true;
    this.#isLocalOnly = !asksForToken(options) && !isOpenOnPurpose(options);
  }

  /** Throws a 403. Tells whether the request is from a listed origin, whose pages may then read the answer. */
  checkSource(request: IncomingMessage, response: ServerResponse): boolean {
    const host = request.headers.host?.toLowerCase() ?? '';
    const { origin } = request.headers;
    const { localAddress } = request.socket;
    // A handler that is mounted in another server has no say in where that one listens.
    if (this.#isLocalOnly && localAddress !== undefined && !isLoopback(localAddress)) {
      throw new Refusal(403, 'With no token, only this machine may call. The operator can set SPECGATE_TOKEN.');
    }
    const isOurName = this.#isOurName(host, localAddress);
    if (!isOurName && !this.#acceptsAnyHost) throw new Refusal(403, HOST_NOT_ALLOWED);
    if (origin === undefined) return false;
    if (this.#origins.has(origin)) {
      response.setHeader('access-control-allow-origin', origin).appendHeader('vary', 'origin');
      response.setHeader('access-control-expose-headers', 'www-authenticate');
      return true;
    }
    if (isOurName && origin === `http://${host}`) return false;
    throw new Refusal(403, 'This Origin is not allowed. The operator can list it in --allowed-origins.');
  }

  /** Throws a 403 unless a page of this very server asks, or no page does. A listed origin counts for nothing here. */
  checkOwnPage({ headers, socket }: IncomingMessage): void {
    const host = headers.host?.toLowerCase() ?? '';
    if (!this.#isOurName(host, socket.localAddress)) throw new Refusal(403, HOST_NOT_ALLOWED);
    if (![undefined, `http://${host}`, `https://${host}`].includes(headers.origin))
      throw new Refusal(403, 'This Origin is not allowed.');
  }

  /** The address that the request came to is no name that a stranger's DNS could point here. */
  #isOurName(host: string, localAddress = '::1'): boolean {
    const name = host.replace(/:\d+$/, '');
    if (isLoopback(name) || this.#hosts.has(name) || this.#hosts.has(host)) return true;
    return name === `[${localAddress}]` || name === localAddress.replace(/^::ffff:/, '');
  }
}

function asBrowsersWriteIt(origin: string): string {
  const { protocol, host } = new URL(origin);
  return `${protocol}//${host}`;
}
