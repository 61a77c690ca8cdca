/** The settings that belong to no one upstream or transport. */

import { userFolders } from '../common/user-folders.js';
import { DEFAULT_LIMITS } from '../http/connection.js';
import type { Settings, SettingTable } from './setting.js';
import { names, onOrOff, postgresUrl, someNames, text, wholeNumber } from './types.js';

const MIB = 1024 * 1024;

export const generalSettings = {
  upstreams: { description: 'The upstreams to serve, when the command line names none', type: someNames },
  sandbox: {
    description: 'Use built-in stand-ins: no network, key or wallet',
    type: onOrOff,
    default: false,
    flag: '--sandbox',
  },
  config: {
    description: 'The policy file, in YAML or JSON',
    type: text,
    path: true,
    flag: '--config FILE',
    env: ['SPECGATE_CONFIG'],
  },
  readOnly: { description: 'Block every write', type: onOrOff, default: false, flag: '--read-only' },
  tools: {
    description: 'Serve only these tools: names, globs or tag:NAME, comma-separated',
    type: someNames,
    flag: '--tools GLOBS',
  },
  scripts: {
    description: 'Serve the two script tools; by default they come with the discovery tools',
    type: onOrOff,
    flag: '--scripts',
  },
  unattended: {
    description: 'Lift the built-in approvals; caps and rules stay',
    type: onOrOff,
    default: false,
    flag: '--unattended',
  },
  auditLog: {
    description: 'Add one JSON line per call to this file',
    type: text,
    path: true,
    flag: '--audit-log FILE',
  },
  quiet: { description: 'Log no calls to stderr', type: onOrOff, default: false, flag: '--quiet' },
  stateDir: {
    description: "The folder of the ledger, tokens and approvals; by default in the user's data folder",
    type: text,
    path: true,
    flag: '--state-dir DIR',
    env: ['SPECGATE_STATE_DIR'],
  },
  databaseUrl: {
    description: 'A PostgreSQL database that takes the place of the state folder, for several machines',
    type: postgresUrl,
    secret: true,
    env: ['SPECGATE_DATABASE_URL'],
  },
  baseUrl: { description: "The upstream's base URL, when one upstream is served", type: text, flag: '--base-url URL' },
  allowPlainHttp: {
    description: 'Allow an http:// upstream on any host',
    type: onOrOff,
    default: false,
    flag: '--allow-plain-http',
  },
  timeoutMs: {
    description: 'The deadline for one exchange with an upstream',
    type: wholeNumber(1, 600_000),
    default: DEFAULT_LIMITS.timeoutMs,
    flag: '--timeout-ms N',
  },
  retries: {
    description: 'How often to repeat a read after a 429, a 5xx or a network failure',
    type: wholeNumber(0, 10),
    default: DEFAULT_LIMITS.retries,
  },
  maxResponseBytes: {
    description: "The most bytes of an upstream's answer, after decompression",
    type: wholeNumber(1, 256 * MIB),
    default: DEFAULT_LIMITS.maxResponseBytes,
  },
  maxResultBytes: {
    description: 'The most bytes of a result that the model is shown',
    type: wholeNumber(2048, 16 * MIB),
    default: 32_000,
    flag: '--max-result-bytes N',
  },
  spec: {
    description: 'Serve the API that this OpenAPI document describes: a file or a URL',
    type: text,
    path: true,
    flag: '--spec FILE',
  },
  refresh: {
    description: 'Fetch each spec that comes from a URL again, and report what changed',
    type: onOrOff,
    default: false,
    flag: '--refresh',
  },
  allowWrites: { description: 'With --spec: serve writes too', type: onOrOff, default: false, flag: '--allow-writes' },
  allowExternalRefs: {
    description: "With --spec: follow references out of the spec's folder and to the network",
    type: onOrOff,
    default: false,
    flag: '--allow-external-refs',
  },
  http: { description: 'Serve over HTTP in place of stdio', type: onOrOff, default: false, flag: '--http' },
  public: {
    description: 'A demo with no token: reads only, no wallet, no personal data',
    type: onOrOff,
    default: false,
    flag: '--public',
  },
  behindGateway: {
    description: "Take the caller's identity from a gateway, in each call",
    type: onOrOff,
    default: false,
    flag: '--behind-gateway',
  },
  redact: { description: 'More fields of results to mask', type: names },
  reveal: { description: 'Fields of results to show although they would be masked', type: names },
} as const satisfies SettingTable;

export function getStateDir(settings: Settings): string {
  return settings.get(generalSettings.stateDir) ?? userFolders().data;
}
