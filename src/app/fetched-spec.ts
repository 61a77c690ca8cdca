/** A spec from a URL. Its copy is kept with the state, so that what an agent can do changes only on `--refresh`. */
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError, getMessage } from '../common/errors.js';
import { hashBytes } from '../common/fingerprint.js';
import { parseBaseUrl } from '../http/base-url.js';
import type { Fetch } from '../http/connection.js';
import { createPlainFetch } from '../http/plain-fetch.js';
import { isRedirect, MOST_REDIRECTS } from '../http/redirect.js';
import { LARGEST_SPEC_BYTES } from '../openapi/compiled.js';
import { compileInChild } from '../openapi/compiler.js';
import { cached } from '../openapi/spec-cache.js';
import { oneLine } from '../privacy/invisible.js';
import { connectionSettings, specSettings } from '../settings/api.js';
import { findSwitchOrigin, type ResolvedSettings } from '../settings/resolve.js';
import type { Environment } from '../settings/sources.js';
import { listHeaders } from './headers.js';
import { readTls } from './tls.js';

export interface Download {
  readonly url: string;
  /** The API's own. */
  readonly settings: ResolvedSettings;
  readonly env: Environment;
  readonly allowPlainHttp?: boolean;
  readonly fetch?: Fetch;
}

interface Keeping {
  readonly name: string;
  readonly stateDir: string;
  readonly refresh: boolean;
  log(line: string): void;
}

const DOWNLOAD_MS = 60_000;

/** Without what may be secret: a password, or a query. */
export function describeUrl(url: string): string {
  return oneLine(url).replace(/(?<=:\/\/)[^/]*@|[?#].*/g, '');
}

/** Its own name where that is a plain one, since a spec may refer to itself by it. */
export function nameCopy(url: string): string {
  return /\/(\w[\w.-]{0,80}\.(?:json|ya?ml))$/i.exec(describeUrl(url))?.[1] ?? 'openapi.yaml';
}

export function refuseExternalRefs(settings: ResolvedSettings): void {
  const origin = findSwitchOrigin(settings, specSettings.allowExternalRefs);
  if (!origin) return;
  const cure = 'Drop it, or download the spec and name the file.';
  throw new ConfigError(`${origin} would let a fetched spec read local files, and change unseen. ${cure}`);
}

/** The path of the kept copy. A new one takes its place only once it has compiled. */
export async function keepSpec(download: Download, { name, stateDir, refresh, log }: Keeping): Promise<string> {
  const { url } = download;
  const folder = join(stateDir, 'specs', hashBytes(url).slice(0, 32));
  const file = join(folder, nameCopy(url));
  const isKept = existsSync(file);
  if (isKept && !refresh) return file;

  const bytes = await downloadSpec(download);
  const drafts = makeDraftFolder(folder);
  const draft = join(drafts, nameCopy(url));
  try {
    writeFileSync(draft, bytes, { mode: 0o600, flush: true });
    const job = { file: draft, allowExternalRefs: false, url: describeUrl(url) };
    const compilation = await compileInChild(isKept ? { ...job, earlier: { file, name } } : job);
    await cached(job, async () => compilation);
    renameSync(draft, file);
    log(`Fetched ${describeUrl(url)}. Later starts use this copy, until --refresh.`);
    for (const line of compilation.drift ?? []) log(line);
    return file;
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}

function makeDraftFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return mkdtempSync(join(folder, 'draft-'));
  } catch (error) {
    throw new ConfigError(`The spec's copy cannot be kept: ${getMessage(error)}. Give a writable --state-dir.`);
  }
}

/** The API's headers and client certificate go to the spec's origin alone, and only if that is the API's too. */
export async function downloadSpec(download: Download): Promise<Buffer> {
  const { url, settings, env, allowPlainHttp, fetch } = download;
  const { origin } = parseBaseUrl(url.replace(/[?#].*/s, ''), allowPlainHttp, "The spec's URL");
  const baseUrl = settings.get(connectionSettings.baseUrl);
  const isApis = baseUrl === undefined || parseBaseUrl(baseUrl, allowPlainHttp).origin === origin;
  const extra = isApis ? listHeaders(settings, env).filter(({ claim }) => claim === undefined) : [];
  const headers = Object.fromEntries(extra.map(({ name, prefix, read }) => [name.toLowerCase(), prefix + read()]));
  const tls = readTls(settings);
  const limits = { fetch, allowPlainHttp, timeoutMs: DOWNLOAD_MS, maxResponseBytes: LARGEST_SPEC_BYTES };
  const fail = (reason: string): ConfigError => new ConfigError(`Cannot fetch ${describeUrl(url)}: ${reason}`);

  let address = new URL(url);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const isTrusted = isApis && address.origin === origin;
    const get = createPlainFetch({ ...limits, tls: isTrusted ? tls : tls && { ca: tls.ca } });
    const init = { headers: { accept: 'application/json, application/yaml, */*', ...(isTrusted && headers) } };
    const response = await get(address.href, init).catch((error: unknown) => {
      throw fail(getMessage(error));
    });
    if (response.ok) return Buffer.from(await response.arrayBuffer());

    const location = isRedirect(response.status) && response.headers.get('location');
    const next = location && URL.parse(location, address.href);
    if (!next) throw fail(`HTTP ${response.status}. ${adviseOnStatus(response.status, isTrusted)}`);
    if (next.protocol !== 'https:' && next.protocol !== address.protocol) {
      throw fail(`it redirects to ${describeUrl(next.href)}, which is not https.`);
    }
    address = next;
  }
  throw fail(`it redirects more than ${MOST_REDIRECTS} times.`);
}

function adviseOnStatus(status: number, isTrusted: boolean): string {
  if (status !== 401 && status !== 403) return 'Check the URL.';
  return isTrusted
    ? 'A spec is fetched with the API\'s "headers" (--header) and with no SPECGATE_AUTH_ variable, so give the credential there.'
    : "It lies on another origin than the API, and so gets none of the API's headers. Download it, and name the file.";
}
