/** The `auth` key. Every start loads this table, so it imports nothing of OAuth. */
import * as z from 'zod';
import { ConfigError } from '../common/errors.js';
import { isLoopback } from '../common/loopback.js';
import type { Settings, SettingTable } from '../settings/setting.js';
import { closedObject, list, onOrOff, text } from '../settings/types.js';

/** A token's `sub`, or everyone whose claim is or holds a value. */
export type Approver = string | { readonly claim: string; readonly value: string };

export interface AuthOptions {
  /** Exactly as its tokens name it. */
  readonly issuer: string;
  /** What a token must be for: this server's address, unless `url` gives that. */
  readonly audience: string;
  /** Where clients reach this server. */
  readonly url?: string;
  /** Every token must have them all. */
  readonly scopes?: readonly string[];
  /** This server as a client of the issuer, for the console's sign-in and for token exchange. */
  readonly clientId?: string;
  readonly approvers?: readonly Approver[];
  /** Asked for beside `openid` at the console's sign-in, where a claim of `approvers` needs one. */
  readonly consoleScopes?: readonly string[];
  /** Whether an approver may approve their own agent's call. Default: true. */
  readonly selfApproval?: boolean;
}

const AN_ADDRESS = 'an https URL with no query, or an http one on this machine';

function isAddress(value: string): boolean {
  const url = /^[!#-[\]-~]+$/.test(value) && !/[?#]/.test(value) ? URL.parse(value) : undefined;
  if (!url || url.username || url.password) return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}

function auth(): z.ZodType<AuthOptions> {
  const address = text().refine(isAddress, `expected ${AN_ADDRESS}`);
  const id = z.union([text(), z.int().transform(String)]);
  const scopes = list(z.string().regex(/^[!#-[\]-~]+$/, 'expected one scope, with no space'));
  return closedObject({
    issuer: address,
    audience: text(),
    url: address.optional(),
    scopes: scopes.optional(),
    clientId: id.optional(),
    approvers: list(z.union([id, closedObject({ claim: text(), value: id })])).optional(),
    consoleScopes: scopes.optional(),
    selfApproval: onOrOff().optional(),
  })
    .refine(({ url, audience }) => url !== undefined || isAddress(audience), {
      path: ['audience'],
      error: `expected this server's address (${AN_ADDRESS}). For another audience, give the address as "url"`,
    })
    .refine(({ clientId, audience }) => clientId !== audience, {
      path: ['clientId'],
      error: 'the client and the audience must differ, or an ID token would pass for an access token',
    })
    .refine(({ approvers, clientId }) => approvers === undefined || clientId !== undefined, {
      path: ['approvers'],
      error: 'approvers sign in at the console, which needs "clientId"',
    });
}

export const authSettings = {
  auth: {
    description: 'With --http: the issuer and audience of the tokens that callers must show, and who may approve',
    type: auth,
  },
  clientSecret: {
    description: "The secret of auth's clientId",
    type: text,
    env: ['SPECGATE_CLIENT_SECRET'],
    secret: true,
  },
} as const satisfies SettingTable;

/** `subject` is what has no meaning unless callers are known. */
export function requireAuth(settings: Settings, subject: string): AuthOptions {
  const options = settings.get(authSettings.auth);
  if (options) return options;
  throw new ConfigError(
    `${subject} needs callers who sign in. Add "auth", with the issuer and audience of their tokens.`,
  );
}

/** The resource identifier of RFC 9728. */
export function getResourceUrl({ url, audience }: AuthOptions): string {
  return url ?? audience;
}
