/** Puts the operator's secrets where the spec's security schemes say. */
import { ConfigError } from '../common/errors.js';
import type { Route, SecurityScheme, Service } from '../openapi/operation.js';
import type { ConnectionOptions } from './connection.js';
import { addCookies, addQuery, HEADER_VALUE, type HttpRequest, setHeader } from './request.js';
import { percentEncode } from './styles.js';

export interface Credential {
  /** Every form in which an upstream might echo it. */
  readonly forms: readonly string[];
  addTo(request: HttpRequest): void;
}

export function readCredentials(
  service: Service,
  secrets: ConnectionOptions['credentials'] = {},
): Map<string, Credential> {
  const schemes = new Map(Object.entries(service.securitySchemes));
  const credentials = new Map<string, Credential>();
  for (const [name, given] of Object.entries(secrets)) {
    // A secret that was read from a file ends in a line break.
    const secret = given?.trim();
    if (!secret) continue;
    const scheme = schemes.get(name);
    if (!scheme) {
      const known = [...schemes.keys()].join(', ') || 'none';
      throw new ConfigError(`The credential "${name}" is for no security scheme of ${service.name}. It has: ${known}.`);
    }
    credentials.set(name, createCredential(name, scheme, secret));
  }
  return credentials;
}

/** The first of a route's alternatives that can be met. With none, the upstream's 401 tells the caller. */
export function credentialsFor(route: Route, credentials: ReadonlyMap<string, Credential>): Credential[] {
  const met = route.security?.find((names) => names.length > 0 && names.every((name) => credentials.has(name)));
  return (met ?? []).flatMap((name) => credentials.get(name) ?? []);
}

function createCredential(name: string, scheme: SecurityScheme, secret: string): Credential {
  if (scheme.type === 'basic') {
    const colon = secret.indexOf(':');
    if (colon === -1) throw new ConfigError(`The credential "${name}" has no colon. Write it as user:password.`);
    const token = Buffer.from(secret).toString('base64');
    // Some APIs take their key as the user, with no password.
    const password = secret.slice(colon + 1) || secret.slice(0, colon);
    return inHeader('authorization', `Basic ${token}`, [secret, token, password]);
  }
  if (scheme.type === 'apiKey' && scheme.in === 'query') {
    const encoded = percentEncode(secret);
    const pair = `${percentEncode(scheme.name)}=${encoded}`;
    return { forms: [secret, encoded], addTo: (request) => addQuery(request, pair) };
  }
  if (!HEADER_VALUE.test(secret)) {
    throw new ConfigError(`The credential "${name}" holds a line break or a character outside ASCII. Copy it again.`);
  }
  const token = secret.replace(/^bearer\s+/i, '');
  if (scheme.type !== 'apiKey') return inHeader('authorization', `Bearer ${token}`, [token]);
  if (scheme.in === 'header') return inHeader(scheme.name, secret, [secret, token]);
  // A session cookie is copied as the server set it, so encoding it again would spoil it.
  const value = secret.replace(/[\s;]/g, percentEncode);
  return { forms: [secret, value], addTo: (request) => addCookies(request, `${scheme.name}=${value}`) };
}

function inHeader(name: string, value: string, forms: readonly string[]): Credential {
  return { forms, addTo: (request) => setHeader(request, name, value) };
}
