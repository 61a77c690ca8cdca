/** The settings of the HTTP transport. Every start loads this table, so it imports nothing of HTTP. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ZodType } from 'zod';
import { authSettings } from '../auth/settings.js';
import { isUrl } from '../common/text.js';
import type { OptionsOf, SettingTable } from '../settings/setting.js';
import { list, text, wholeNumber } from '../settings/types.js';

const HOUR_MS = 3_600_000;

const token = (): ZodType<string> =>
  text().refine((value) => /^[!-~]+$/.test(value), 'expected printable ASCII with no spaces, as a header carries it');

const hosts = (): ZodType<readonly string[]> =>
  list(
    text().refine(
      (value) => /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i.test(value),
      'expected a host such as mcp.example.org or mcp.example.org:8443, with no scheme or wildcard',
    ),
  );

const origins = (): ZodType<readonly string[]> =>
  list(
    text().refine(
      (value) => /^[a-z][\w+.-]*:\/\/[^\s/*?#@]+\/?$/i.test(value) && URL.canParse(value),
      'expected an origin such as https://app.example.org, with no path or wildcard',
    ),
  );

export const httpSettings = {
  port: {
    description: 'The port to listen on; 0 takes a free one',
    type: wholeNumber(0, 65_535),
    default: 3000,
    flag: '--port N',
    env: ['PORT'],
  },
  host: {
    description: 'The address to listen on',
    type: text,
    default: '127.0.0.1',
    flag: '--host ADDRESS',
    env: ['HOST'],
  },
  token: {
    description: 'The bearer token that HTTP clients must send',
    type: token,
    env: ['SPECGATE_TOKEN', 'LAX_MCP_TOKEN'],
    secret: true,
  },
  ...authSettings,
  consoleToken: {
    description: 'The secret with which a person signs in at /console, which is off without one',
    type: () => token().refine(({ length }) => length >= 16, 'expected a random secret of at least 16 characters'),
    env: ['SPECGATE_CONSOLE_TOKEN'],
    secret: true,
  },
  consoleUrl: {
    description: 'Where people reach /console, when the server is behind a proxy',
    type: () => text().refine(isUrl, 'expected a URL such as https://mcp.example.org/console'),
    flag: '--console-url URL',
  },
  allowedHosts: {
    description: 'Host headers to accept beside the loopback names and the listening address',
    type: hosts,
    flag: '--allowed-hosts HOSTS',
    env: ['SPECGATE_ALLOWED_HOSTS'],
  },
  allowedOrigins: {
    description: 'The origins of web pages that may call',
    type: origins,
    flag: '--allowed-origins ORIGINS',
    env: ['SPECGATE_ALLOWED_ORIGINS'],
  },
  maxConcurrentRequests: {
    description: 'HTTP requests in progress at once; more get a 503',
    type: wholeNumber(1, 1024),
    default: 128,
    flag: '--max-concurrent-requests N',
  },
  maxConnections: { description: 'Open HTTP connections', type: wholeNumber(1, 65_536), default: 1024 },
  maxSseSessions: {
    description: 'Open event streams; more get a 503',
    type: wholeNumber(0, 4096),
    default: 64,
  },
  headersTimeoutMs: {
    description: "The time for an HTTP request's headers to arrive",
    type: wholeNumber(1, HOUR_MS),
    default: 10_000,
  },
  bodyTimeoutMs: {
    description: "The time for an HTTP request's body to arrive",
    type: wholeNumber(1, HOUR_MS),
    default: 15_000,
  },
} as const satisfies SettingTable;

export interface HttpOptions extends OptionsOf<typeof httpSettings> {
  readonly public?: boolean;
  readonly behindGateway?: boolean;
  /** Whether what this replica shares with the others can be reached. */
  readonly isReady?: () => Promise<boolean>;
  /** Serves `/console` and all below it, with guards of its own. */
  readonly console?: {
    serve(request: IncomingMessage, response: ServerResponse): void;
    /** Hears where the server listens, such as `http://127.0.0.1:3000`. */
    onListening(origin: string): void;
  };
}

type Limit = 'maxConcurrentRequests' | 'maxConnections' | 'maxSseSessions' | 'headersTimeoutMs' | 'bodyTimeoutMs';

export function readLimit(options: HttpOptions, name: Limit): number {
  return options[name] ?? httpSettings[name].default;
}
