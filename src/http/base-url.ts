import { ConfigError } from '../common/errors.js';
import { isLoopback } from '../common/loopback.js';

export interface Server {
  readonly origin: string;
  /** Empty, or with a leading slash and no trailing one. */
  readonly path: string;
}

/** Loopback, a name under `.localhost`, or a single label such as a container's: none is reached across the internet. */
function isNearby(hostname: string): boolean {
  return isLoopback(hostname) || /^(.+\.localhost|[^.:]+)$/.test(hostname);
}

/** The URL is never quoted in an error, since a wrong one may hold a password. */
export function parseBaseUrl(text: string, allowPlainHttp = false, subject = 'The base URL'): Server {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new ConfigError(`${subject} is not an http(s) URL. Write it in full, as in https://api.example.com/v1.`);
  }
  if (url.username || url.password) {
    throw new ConfigError(`${subject} holds credentials. Remove them, and give them as a credential instead.`);
  }
  if (url.search || url.hash) throw new ConfigError(`${subject} has a query or a fragment. Remove it.`);
  if (/[{}]/.test(text)) throw new ConfigError(`${subject} holds a {variable}. Give one with its value filled in.`);
  if (url.protocol === 'http:' && !allowPlainHttp && !isNearby(url.hostname)) {
    throw new ConfigError(
      `${subject} is plain http to another machine. Use https, or allow it with --allow-plain-http (allowPlainHttp).`,
    );
  }
  return { origin: url.origin, path: url.pathname.replace(/\/+$/, '') };
}

/** As curl does, this takes a bare `host:port` to mean http. */
export function toProxyUrl(text = ''): string {
  return text === '' || text.includes('://') ? text : `http://${text}`;
}
