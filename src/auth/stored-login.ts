/** What `specgate login` got for one API: a file that only its user can read, which several processes renew in turn. */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ResponseBodyError, refreshTokenGrant, type ServerMetadata } from 'openid-client';
import { lock } from 'proper-lockfile';
import * as z from 'zod';
import { CallError, getMessage } from '../common/errors.js';
import { type ClientIdentity, configureClient, describeOAuthFailure, requestToken } from '../http/oauth-client.js';
import type { Token } from '../http/token-cache.js';

export interface Login {
  /** The API's name. */
  readonly name: string;
  readonly file: string;
  readonly client: ClientIdentity;
}

const storedLogin = z.object({
  v: z.literal(1),
  /** A renewal keeps it, so it tells one sign-in from the next. */
  signedInAt: z.string(),
  server: z.looseObject({ issuer: z.string(), token_endpoint: z.string() }).catchall(z.json()),
  token: z.object({ value: z.string(), renewAt: z.number(), refreshToken: z.string().optional() }),
});

/** A holder that was killed is waited for 10 seconds, and one that lives for 40. */
const LOCKING = { stale: 10_000, retries: { retries: 800, factor: 1, minTimeout: 50 }, realpath: false };

export function saveLogin({ file }: Login, server: ServerMetadata, token: Token): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return whileLocked(file, async () => write(file, new Date().toISOString(), server, token));
}

/**
 * A server that sees a rotated refresh token again ends the whole grant. So the file is read anew under a lock, and
 * only the first process that finds it stale asks the server.
 */
export async function loadToken(login: Login, refused?: Token): Promise<Token> {
  const isGood = ({ value, renewAt }: Token): boolean => value !== refused?.value && Date.now() < renewAt;
  const { token: found } = read(login);
  if (isGood(found)) return found;

  return whileLocked(login.file, async () => {
    const { signedInAt, server, token } = read(login);
    if (isGood(token)) return token;
    const { refreshToken } = token;
    if (refreshToken === undefined) throw requireLogin(login, 'has expired');
    const granted = await requestToken(() =>
      refreshTokenGrant(configureClient(server, login.client), refreshToken),
    ).catch((error: unknown) => Promise.reject(explainFailure(login, error, refreshToken)));
    const renewed = { ...granted, refreshToken: granted.refreshToken ?? refreshToken };
    write(login.file, signedInAt, server, renewed);
    return renewed;
  });
}

async function whileLocked<Result>(file: string, work: () => Promise<Result>): Promise<Result> {
  // The library's own answer to a lost lock is to end the process. What the server has granted must still be saved.
  const release = await lock(file, { ...LOCKING, onCompromised() {} }).catch((error: unknown) => {
    throw new CallError('LOGIN_FAILED', `${file} cannot be locked: ${getMessage(error)}. Nothing was sent.`);
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

function read(login: Login): z.infer<typeof storedLogin> {
  try {
    return storedLogin.parse(JSON.parse(readFileSync(login.file, 'utf8')));
  } catch {
    throw requireLogin(login, 'is missing or cannot be read');
  }
}

/** Whole or not at all, since readers take no lock. */
function write(file: string, signedInAt: string, server: ServerMetadata, token: Token): void {
  const draft = `${file}.draft`;
  rmSync(draft, { force: true });
  writeFileSync(draft, JSON.stringify({ v: 1, signedInAt, server, token }), { mode: 0o600, flag: 'wx', flush: true });
  renameSync(draft, file);
}

function explainFailure(login: Login, error: unknown, refreshToken: string): CallError {
  if (error instanceof ResponseBodyError && error.status < 500 && error.status !== 429)
    return requireLogin(login, `has ended (${describeOAuthFailure(error, refreshToken)})`);
  const cause = `The sign-in to ${login.name} was not renewed: ${describeOAuthFailure(error, refreshToken)}.`;
  return new CallError('UPSTREAM_ERROR', `${cause} The call was not carried out. Try again later.`);
}

function requireLogin({ name }: Login, problem: string): CallError {
  return new CallError(
    'LOGIN_REQUIRED',
    `The sign-in to ${name} ${problem}. The call was not carried out. Ask the user to run "specgate login ${name}" with this server's --config.`,
  );
}
