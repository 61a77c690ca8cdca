/** Reads and the CLI go to one API, though the first are given its `/api` URL and the second its origin. */
import { ConfigError } from '../../common/errors.js';
import type { Host } from '../../tools/index.js';
import { taskmarketSettings } from './settings.js';

const API_PATH = '/api';

const isFromApiBase = ({ settings, baseUrl }: Host): boolean =>
  settings.describeOrigin(taskmarketSettings.baseUrl) === 'TASKMARKET_API_BASE' &&
  settings.get(taskmarketSettings.baseUrl) === baseUrl;

const trimmed = (url: string): string => url.trim().replace(/\/$/, '');

/** `TASKMARKET_API_BASE` is taken as it stands. Anywhere else, a bare origin gets its `/api`. */
export function resolveBaseUrl(host: Host): string {
  const url = trimmed(host.baseUrl);
  return URL.parse(url)?.pathname === '/' && !isFromApiBase(host) ? url + API_PATH : url;
}

export function resolveOrigin(host: Host): string {
  const baseUrl = resolveBaseUrl(host);
  if (!baseUrl.endsWith(API_PATH)) {
    throw new ConfigError(
      `The CLI cannot use TaskMarket's base URL. The operator should give one that ends in ${API_PATH}.`,
    );
  }
  const origin = baseUrl.slice(0, -API_PATH.length);
  // Under taskmarket-mcp, such a pair sent the writes elsewhere, perhaps to a test network.
  const forWrites = trimmed(host.env.TASKMARKET_API_URL ?? '');
  if (isFromApiBase(host) && forWrites && forWrites !== origin && forWrites !== baseUrl) {
    throw new ConfigError(
      'TASKMARKET_API_BASE and TASKMARKET_API_URL name different APIs. The operator should unset one.',
    );
  }
  return origin;
}
