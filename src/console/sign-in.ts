/**
 * Who is at the console. A page holds its session as a bearer key and never as a cookie, which a browser would also
 * send to every other port of the host.
 */
import { createHmac, randomBytes } from 'node:crypto';
import { isSameSecret } from '../common/fingerprint.js';
import type { SignInMethod } from './views.js';

export interface Person {
  /** As the audit log names whoever answered, such as `console:alice`. */
  readonly name: string;
  /** The caller whose calls this person may not approve: their own agent, where the policy says so. */
  readonly barredCaller?: string;
}

export interface SignIn {
  readonly method: SignInMethod;
  /** Signs the sessions. Servers that share it accept one another's. */
  readonly secret: string;
  /** Where a person goes to get a proof, if that is elsewhere. */
  begin?(verifier: string): Promise<string>;
  /** The person whom this proof stands for, if it is good. */
  identify(proof: string): Promise<Person | undefined>;
}

export const LINK_LASTS_MS = 2 * 60_000;
/** A session from a link ends with its server, whose secret nobody else has. */
const SESSION_LASTS_MS: Readonly<Record<SignInMethod, number>> = {
  link: 30 * 86_400_000,
  token: 12 * 3_600_000,
  issuer: 3_600_000,
};

const createSecret = (): string => randomBytes(32).toString('base64url');

export function signInByToken(token: string): SignIn {
  return {
    method: 'token',
    secret: token,
    identify: async (proof) => (isSameSecret(proof, token) ? { name: 'console' } : undefined),
  };
}

export class SignInByLink implements SignIn {
  readonly method = 'link';
  readonly secret = createSecret();
  readonly #codes = new Map<string, { readonly expiresAt: number; onUsed?(): void }>();

  constructor(private readonly person: Person) {}

  /** A proof that is good once, and not for long. */
  issueCode(onUsed?: () => void): string {
    const code = createSecret();
    this.#codes.set(code, { expiresAt: Date.now() + LINK_LASTS_MS, onUsed });
    return code;
  }

  async identify(proof: string): Promise<Person | undefined> {
    const found = [...this.#codes].find(([code]) => isSameSecret(proof, code));
    if (!found) return undefined;
    const [code, { expiresAt, onUsed }] = found;
    this.#codes.delete(code);
    onUsed?.();
    return Date.now() < expiresAt ? this.person : undefined;
  }
}

export function issueSession(signIn: SignIn, person: Person): string {
  const expiresAt = Date.now() + SESSION_LASTS_MS[signIn.method];
  const claims = `${expiresAt}.${Buffer.from(JSON.stringify(person)).toString('base64url')}`;
  return `${claims}.${sign(signIn, claims)}`;
}

export function readSession(signIn: SignIn, key: string): Person | undefined {
  const [expiresAt = '', person = '', signature = ''] = key.split('.');
  const isGood = isSameSecret(signature, sign(signIn, `${expiresAt}.${person}`)) && Date.now() < Number(expiresAt);
  return isGood ? JSON.parse(Buffer.from(person, 'base64url').toString()) : undefined;
}

function sign({ secret }: SignIn, claims: string): string {
  return createHmac('sha256', secret).update(`specgate console session ${claims}`).digest('base64url');
}
