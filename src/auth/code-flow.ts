/** The authorization code flow with PKCE (RFC 7636), for a program on the user's own machine (RFC 8252). */
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as oauth from 'openid-client';
import { ConfigError, getMessage } from '../common/errors.js';
import { requestToken } from '../http/oauth-client.js';
import type { Token } from '../http/token-cache.js';

export interface CodeRequest {
  readonly scopes: readonly string[];
  /** Of the redirect URI. Without one, a free one is taken. */
  readonly port?: number;
  /** Whether the server's metadata is its own, so that an answer's `iss` can be held against it. */
  readonly knowsIssuer: boolean;
  /** Brings the person to this address. */
  visit(url: URL): void;
}

const TIME_TO_SIGN_IN_MINUTES = 5;
const PAGE_HEADERS = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', connection: 'close' };

/** `verifier` is PKCE's, and is kept by whoever will redeem the code. */
export async function buildSignInUrl(
  config: oauth.Configuration,
  verifier: string,
  parameters: Readonly<Record<string, string>>,
): Promise<URL> {
  const code_challenge = await oauth.calculatePKCECodeChallenge(verifier);
  return oauth.buildAuthorizationUrl(config, { ...parameters, code_challenge, code_challenge_method: 'S256' });
}

export async function signInByBrowser(config: oauth.Configuration, request: CodeRequest): Promise<Token> {
  const { scopes, port = 0 } = request;
  const [verifier, state] = [oauth.randomPKCECodeVerifier(), oauth.randomState()];
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new ConfigError(`Cannot listen for the sign-in: ${getMessage(error)}. Choose another "port" under login.`);
  });
  const bound = server.address();
  const redirect_uri = `http://127.0.0.1:${typeof bound === 'object' && bound ? bound.port : port}/callback`;

  const answered = new Promise<URL>((resolve, reject) => {
    const late = new Error(`nobody signed in within ${TIME_TO_SIGN_IN_MINUTES} minutes`);
    setTimeout(reject, TIME_TO_SIGN_IN_MINUTES * 60_000, late).unref();
    server.on('request', ({ url = '' }, response) => {
      const answer = new URL(redirect_uri);
      answer.search = URL.parse(url, redirect_uri)?.search ?? '';
      // Any page can call this port, and must not end the sign-in.
      if (answer.searchParams.get('state') !== state)
        response.writeHead(400, PAGE_HEADERS).end('This is no answer to the sign-in.');
      else
        response
          .writeHead(200, PAGE_HEADERS)
          .end('You can close this tab. The terminal shows the result.', () => resolve(answer));
    });
  });
  try {
    // OpenID Connect gives a refresh token only after consent.
    const prompt = scopes.includes('offline_access') && { prompt: 'consent' };
    const scope = scopes.length > 0 && { scope: scopes.join(' ') };
    request.visit(await buildSignInUrl(config, verifier, { redirect_uri, state, ...scope, ...prompt }));
    const answer = await answered;
    if (!request.knowsIssuer) answer.searchParams.delete('iss');
    return await requestToken(() =>
      oauth.authorizationCodeGrant(config, answer, { pkceCodeVerifier: verifier, expectedState: state }),
    );
  } finally {
    server.close();
  }
}
