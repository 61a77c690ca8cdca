/** Puts the operator's secrets where the spec's security schemes say, and chooses those that go with a request. */
import type { Caller } from '../common/caller.js';
import { ConfigError } from '../common/errors.js';
import { memoized } from '../common/lazy.js';
import type { Route, SecurityScheme, Service } from '../openapi/operation.js';
import { addCookies, addQuery, HEADER_VALUE, type HttpRequest, setHeader } from './request.js';
import type { HttpResponse } from './response.js';
import { Secrets } from './secrets.js';
import { percentEncode } from './styles.js';

/** Hears the answer to a request. While `mayRepeat` holds, it can say true to have the request sent once more. */
export type Review = (response: HttpResponse, mayRepeat: boolean) => boolean | Promise<boolean>;

/** Anything that is added to a request as it leaves: a key, a token, an extra header or a session's cookies. */
export interface Credential {
  /** Where the operator gave it, such as a variable's name. */
  readonly origin: string;
  /** Such as `header authorization`. Two credentials with one place collide. */
  readonly place: string;
  /** Without one, it goes with every request. */
  readonly scheme?: string;
  /** The claim of the caller's token that it needs. */
  readonly claim?: string;
  /** As whom it acts for this caller, in words that hold no secret. Throws what `addTo` would if it cannot act for them. */
  identify?(caller: Caller): string;
  addTo(request: HttpRequest, route: Route, caller?: Caller): Review | undefined | Promise<Review | undefined>;
}

export const AUTHORIZATION = 'header authorization';

/** These hold a user's name, and masking that would spoil every result that mentions the user. */
const IMPERSONATION = /sudo|impersonat|on-?behalf-?of|(act|run)-?as/i;

export function namesUser(name: string): boolean {
  return IMPERSONATION.test(name);
}

export function identifyCaller(credentials: readonly Credential[], caller: Caller): string[] {
  return credentials.flatMap((credential) => credential.identify?.(caller) ?? []);
}

/** The source of an API's credentials. It is asked anew for each request to the base URL's origin, and for no other. */
export class Authenticator {
  /** What the latest request carried. */
  lastCarried: readonly Credential[] = [];
  /** The credentials that say as whom the upstream acts, by the lower-case name of their header or parameter. */
  readonly impersonations: ReadonlyMap<string, Credential>;

  constructor(
    private readonly service: Service,
    readonly credentials: readonly Credential[],
    readonly secrets: Secrets,
  ) {
    const named = credentials.map((one) => [one.place.replace(/^\w+ /, '').toLowerCase(), one] as const);
    this.impersonations = new Map(named.filter(([name]) => namesUser(name)));
  }

  /**
   * Specs misstate `security`, so a credential stays behind only where the operation names nothing but other schemes
   * that the spec defines, or where it collides. Then the first alternative that is met in full wins.
   */
  readonly choose = memoized(({ security = [] }: Route): readonly Credential[] => {
    const named = security.flat();
    const isExact = named.length > 0 && named.every((name) => Object.hasOwn(this.service.securitySchemes, name));
    const find = (name: string): Credential | undefined => this.credentials.find(({ scheme }) => scheme === name);
    const met = security.filter((names) => names.every(find)).flat();
    const ranked = [
      ...[...met, ...named].flatMap((name) => find(name) ?? []),
      ...this.credentials.filter(({ scheme }) => !isExact || scheme === undefined),
    ];
    return ranked.filter(({ place }, index) => ranked.findIndex((other) => other.place === place) === index);
  });

  /** As whom this caller's requests are made. One person's tokens may differ in that, as for two tenants. */
  identify(caller: Caller): string[] {
    return identifyCaller(this.credentials, caller);
  }

  async authenticate(request: HttpRequest, route: Route, caller?: Caller): Promise<Review[]> {
    const chosen = this.choose(route);
    const reviews: Review[] = [];
    for (const credential of chosen) {
      const review = await credential.addTo(request, route, caller);
      if (review) reviews.push(review);
    }
    this.lastCarried = chosen;
    return reviews;
  }
}

/** For secrets that a program gives, by security scheme. */
export function createFixedAuthenticator(
  service: Service,
  given: Readonly<Record<string, string | undefined>> = {},
): Authenticator {
  const secrets = new Secrets();
  const credentials = Object.entries(given).flatMap(([scheme, secret]) =>
    secret?.trim() ? createCredential(service, { scheme, secret, origin: `The credential "${scheme}"` }, secrets) : [],
  );
  return new Authenticator(service, credentials, secrets);
}

interface GivenSecret {
  readonly scheme: string;
  readonly secret: string;
  readonly origin: string;
}

export function createCredential(service: Service, given: GivenSecret, secrets: Secrets): Credential {
  const { origin } = given;
  const scheme = new Map(Object.entries(service.securitySchemes)).get(given.scheme);
  if (!scheme) {
    const known = Object.keys(service.securitySchemes).join(', ') || 'none';
    throw new ConfigError(`${origin} is for no security scheme of ${service.name}. It has: ${known}.`);
  }
  // A secret that was read from a file ends in a line break.
  const { place, forms, write } = encodeSecret(scheme, given.secret.trim(), origin);
  if (!(scheme.type === 'apiKey' && namesUser(scheme.name))) secrets.add(forms);
  return { origin, place, scheme: given.scheme, addTo: (request) => void write(request) };
}

interface Encoded {
  readonly place: string;
  /** Every form in which an upstream might echo it. */
  readonly forms: readonly string[];
  write(request: HttpRequest): void;
}

function encodeSecret(scheme: SecurityScheme, secret: string, origin: string): Encoded {
  if (scheme.type === 'mutualTLS') throw new ConfigError(`${origin} is for a client certificate. Set cert and key.`);
  if (scheme.type === 'basic') {
    const colon = secret.indexOf(':');
    if (colon === -1) throw new ConfigError(`${origin} has no colon. Write it as user:password.`);
    const token = Buffer.from(secret).toString('base64');
    // Some APIs take their key as the user, with no password.
    const password = secret.slice(colon + 1) || secret.slice(0, colon);
    return inHeader('authorization', `Basic ${token}`, [secret, token, password]);
  }
  if (scheme.type === 'apiKey' && scheme.in === 'query') {
    const encoded = percentEncode(secret);
    const pair = `${percentEncode(scheme.name)}=${encoded}`;
    return { place: `query ${scheme.name}`, forms: [secret, encoded], write: (request) => addQuery(request, pair) };
  }
  refuseUnsendable(secret, origin);
  if (scheme.type !== 'apiKey') {
    const word = scheme.type === 'http' ? scheme.scheme : 'Bearer';
    const hasWord = secret.toLowerCase().startsWith(`${word.toLowerCase()} `);
    const token = hasWord ? secret.slice(word.length).trim() : secret;
    return inHeader('authorization', `${word} ${token}`, [token]);
  }
  if (scheme.in === 'header') return inHeader(scheme.name, secret, [secret]);
  // A session cookie is copied as the server set it, so encoding it again would spoil it.
  const value = secret.replace(/[\s;]/g, percentEncode);
  const write = (request: HttpRequest): void => addCookies(request, `${scheme.name}=${value}`);
  return { place: `cookie ${scheme.name}`, forms: [secret, value], write };
}

export function refuseUnsendable(value: string, origin: string): void {
  if (HEADER_VALUE.test(value)) return;
  throw new ConfigError(`${origin} holds a line break or a character outside ASCII. Copy it again.`);
}

function inHeader(name: string, value: string, forms: readonly string[]): Encoded {
  return { place: `header ${name.toLowerCase()}`, forms, write: (request) => setHeader(request, name, value) };
}
