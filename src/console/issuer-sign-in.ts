/**
 * Signs approvers in through the issuer of `auth`, by OpenID Connect's code flow. A code is worth nothing without this
 * server's secret, and no token is ever taken as a proof, so nothing that an agent holds opens the console.
 */
import { authorizationCodeGrant, type Configuration, type IDToken } from 'openid-client';
import { isCallerId } from '../auth/access-tokens.js';
import { findClaim } from '../auth/claims.js';
import { buildSignInUrl } from '../auth/code-flow.js';
import { Issuer } from '../auth/issuer.js';
import type { Approver, AuthOptions } from '../auth/settings.js';
import { getMessage } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import { configureClient, describeOAuthFailure } from '../http/oauth-client.js';
import { Refusal } from '../mcp/http/replies.js';
import type { Person, SignIn } from './sign-in.js';

export interface IssuerSignInOptions extends AuthOptions {
  readonly clientId: string;
  readonly clientSecret: string;
  readonly approvers: readonly Approver[];
  /** The console's address, to which the issuer sends people back. */
  readonly address: string;
}

/** The tab keeps PKCE's verifier, and the state follows from it, so any replica can end what another began. */
const deriveState = (verifier: string): string => fingerprint(['state', verifier]);

export class SignInByIssuer implements SignIn {
  readonly method = 'issuer';
  readonly secret: string;
  readonly #issuer: Issuer;

  constructor(private readonly options: IssuerSignInOptions) {
    const { clientSecret, issuer, approvers, selfApproval } = options;
    this.#issuer = new Issuer(issuer);
    // A change in who may approve ends every session.
    this.secret = fingerprint([clientSecret, issuer, approvers, selfApproval]);
  }

  async begin(verifier: string): Promise<string> {
    const { address: redirect_uri, consoleScopes = [] } = this.options;
    const scope = [...new Set(['openid', ...consoleScopes])].join(' ');
    const state = deriveState(verifier);
    return (await buildSignInUrl(await this.#configure(), verifier, { redirect_uri, scope, state, nonce: state })).href;
  }

  /** The proof is the verifier, and then the query that the issuer sent the person back with. */
  async identify(proof: string): Promise<Person> {
    const { address, approvers, selfApproval = true } = this.options;
    const [verifier = ''] = proof.split('?', 1);
    const answer = new URL(address);
    answer.search = proof.slice(verifier.length);
    const state = deriveState(verifier);
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: state };
    const claims = await authorizationCodeGrant(await this.#configure(), answer, checks).then(
      (granted) => granted.claims(),
      (error: unknown) => Promise.reject(new Refusal(401, `The sign-in failed: ${describeOAuthFailure(error)}.`)),
    );
    if (!claims || !isCallerId(claims.sub) || !approvers.some((approver) => names(approver, claims))) {
      throw new Refusal(403, 'The policy does not name you as an approver. Ask an approver to answer.');
    }
    return { name: `console:${claims.sub}`, barredCaller: selfApproval ? undefined : claims.sub };
  }

  async #configure(): Promise<Configuration> {
    const { clientId: id, clientSecret: secret, selfApproval } = this.options;
    const server = await this.#issuer.loadMetadata().catch((error: unknown) => {
      throw new Refusal(503, getMessage(error));
    });
    if (selfApproval === false && server.subject_types_supported?.includes('public') === false) {
      const cause = "The issuer names a person differently to each client, so nobody's own agent could be told apart.";
      throw new Refusal(503, `${cause} The operator must drop "selfApproval: false", or use public subjects.`);
    }
    return configureClient(server, { id, secret, fetch: this.#issuer.fetch });
  }
}

function names(approver: Approver, claims: IDToken): boolean {
  if (typeof approver === 'string') return approver === claims.sub;
  return [findClaim({ claims }, approver.claim)].flat().includes(approver.value);
}
