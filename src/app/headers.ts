/** The extra headers of an API: from a literal, a variable, a file that is read for each request, or the caller's token. */

import { refuseClaim, requireClaim } from '../auth/claims.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { ConfigError, getMessage } from '../common/errors.js';
import { readText } from '../common/read-text.js';
import { type Credential, namesUser, refuseUnsendable } from '../http/credentials.js';
import { addCookies, isSettableHeader, setHeader } from '../http/request.js';
import type { Secrets } from '../http/secrets.js';
import type { Service } from '../openapi/operation.js';
import { classifyName, isSecretKind } from '../privacy/secret-names.js';
import { connectionSettings, type HeaderSetting } from '../settings/api.js';
import { checkedValue, type Given, type ResolvedSettings, refuseUnexpanded, resolvePath } from '../settings/resolve.js';
import type { Environment } from '../settings/sources.js';

export interface ExtraHeader {
  readonly name: string;
  /** The flag or line that gives it. */
  readonly origin: string;
  /** Where its value is kept, if not there. */
  readonly variable?: string;
  readonly file?: string;
  readonly claim?: string;
  readonly prefix: string;
  /** The value, without the prefix. It is not for a header from a claim. */
  read(): string;
}

const CREDENTIAL_NAME = /auth|token|key|secret|signature|session|cookie|passw/i;

/** A flag adds to the policy file's headers, and replaces one of its name. Nothing is read yet. */
export function listHeaders({ sources }: ResolvedSettings, env: Environment): ExtraHeader[] {
  const byName = new Map<string, ExtraHeader>();
  for (const given of sources.flatMap((source) => source(connectionSettings.headers) ?? []).reverse()) {
    const seen = new Set<string>();
    for (const [name, setting] of Object.entries(checkedValue(connectionSettings.headers, given))) {
      const key = name.toLowerCase();
      const header = createHeader(name, setting, given, env);
      if (seen.has(key)) throw new ConfigError(`${header.origin}: the header ${name} is given twice. Give it once.`);
      seen.add(key);
      byName.set(key, header);
    }
  }
  return [...byName.values()];
}

function createHeader(name: string, setting: HeaderSetting, given: Given, env: Environment): ExtraHeader {
  const origin = given.describeOrigin([name]);
  const subject = `${origin}: the header ${name}`;
  if (!isSettableHeader(name)) throw new ConfigError(`${subject} cannot be set. Check its name, or remove it.`);
  const { env: variable, file: path, claim, prefix = '' } = typeof setting === 'string' ? {} : setting;
  const file = path && resolvePath(path, given);
  refuseUnsendable(prefix, subject);
  if (claim !== undefined && /^(authorization|cookie)$/i.test(name))
    throw new ConfigError(`${subject} cannot come from a claim, which is no secret. Use tokenExchange.`);

  function readValue(): string {
    if (typeof setting === 'string') return setting;
    try {
      return (file ? readText(file) : env[variable ?? '']) ?? '';
    } catch (error) {
      throw new ConfigError(`${subject} cannot be read: ${getMessage(error)}. Check the path.`);
    }
  }
  function read(): string {
    const value = readValue().trim();
    if (value === '')
      throw new ConfigError(`${subject} needs ${variable ?? file ?? 'a value'}, which is empty or not set.`);
    refuseUnexpanded(value, variable ?? subject);
    refuseUnsendable(value, variable ?? subject);
    // People store the whole header value, whatever the policy file adds.
    return /\s$/.test(prefix) && value.toLowerCase().startsWith(prefix.toLowerCase())
      ? value.slice(prefix.length)
      : value;
  }
  return { name, origin, variable, file, claim, prefix, read };
}

export function isSecretHeader({ name, variable, file, claim }: ExtraHeader, { securitySchemes }: Service): boolean {
  if (claim !== undefined) return false;
  if (variable !== undefined || file !== undefined) return true;
  if (namesUser(name)) return false;
  const isScheme = Object.values(securitySchemes).some(
    (scheme) => scheme.type === 'apiKey' && scheme.in === 'header' && scheme.name.toLowerCase() === name.toLowerCase(),
  );
  return isScheme || CREDENTIAL_NAME.test(name) || isSecretKind(classifyName(name));
}

/** It reads the value at once, so that a missing one stops start-up. */
export function createHeaderCredential(header: ExtraHeader, service: Service, secrets: Secrets): Credential {
  const { name, prefix, claim } = header;
  if (claim !== undefined) return createClaimCredential(header, claim);
  const isCookie = name.toLowerCase() === 'cookie';
  const isSecret = isSecretHeader(header, service);
  function read(): string {
    const value = header.read();
    if (isSecret) secrets.set(header, listForms(prefix + value, value, isCookie));
    return prefix + value;
  }
  const first = read();
  return {
    origin: header.variable ?? header.origin,
    place: `header ${name.toLowerCase()}`,
    addTo(request): undefined {
      const value = header.file ? read() : first;
      if (isCookie) addCookies(request, value);
      else setHeader(request, name, value);
    },
  };
}

function createClaimCredential({ name, origin, prefix }: ExtraHeader, claim: string): Credential {
  function read(caller: Caller): string {
    const value = requireClaim(caller, claim);
    const text = typeof value === 'string' || Number.isSafeInteger(value) ? String(value) : '';
    // A server drops the space around a value, and "alice " would then be alice.
    if (/^[!-~]([ -~]*[!-~])?$/.test(text)) return prefix + text;
    throw refuseClaim(claim, 'its value is not one line of ASCII with no space around it');
  }
  return {
    origin,
    place: `header ${name.toLowerCase()}`,
    claim,
    identify: (caller) => `the header ${name}: ${JSON.stringify(read(caller))}`,
    addTo: (request, _route, caller = LOCAL_CALLER) => void setHeader(request, name, read(caller)),
  };
}

/** An upstream may echo a part alone: one cookie's value, or the password inside a basic credential. */
function listForms(whole: string, value: string, isCookie: boolean): string[] {
  if (isCookie) return [value, ...whole.split(';').map((pair) => pair.slice(pair.indexOf('=') + 1).trim())];
  const [, basic] = /^basic +(\S+)$/i.exec(whole) ?? [];
  const pair = Buffer.from(basic ?? '', 'base64').toString();
  return [value, pair.slice(pair.indexOf(':') + 1) || pair.slice(0, -1)];
}
