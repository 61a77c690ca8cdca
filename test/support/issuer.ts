/** A real OpenID provider on loopback, and a person who signs in at it. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, jwtVerify, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import { CookieJar } from 'tough-cookie';

export const TOKEN_EXCHANGE = 'urn:ietf:params:oauth:grant-type:token-exchange';
const ACCESS_TOKEN = 'urn:ietf:params:oauth:token-type:access_token';

export async function createKey(kid: string) {
  const { privateKey, publicKey } = await generateKeyPair('RS256', { extractable: true });
  return { kid, privateKey, publicKey, jwk: { ...(await exportJWK(privateKey)), kid } };
}

/** `people` holds each person's claims, by `sub`. */
export async function startIssuer({ people = {}, clients = [], accessTokenSeconds = 600 } = {}) {
  const state = { key: await createKey('first'), isDown: false, requests: [], grants: [] };
  let serve: ReturnType<Provider['callback']>;
  let provider: Provider;
  const server = createServer((request, response) => {
    state.requests.push(request.url);
    if (state.isDown) return request.socket.destroy();
    return request.url.startsWith('/interaction/') ? interact(request, response) : serve(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  /** A token with the issuer's own signature. A claim that is `undefined` is left out. */
  function sign(claims, key = state.key) {
    const now = Math.floor(Date.now() / 1000);
    return new SignJWT({ iss: url, iat: now, exp: now + 600, ...people[claims.sub], ...claims })
      .setProtectedHeader({ alg: 'RS256', typ: 'at+jwt', kid: key.kid })
      .sign(key.privateKey);
  }

  async function interact(request, response) {
    const accountId = new URL(request.url, url).searchParams.get('login');
    if (!accountId) {
      const form = '<!doctype html><title>Sign in</title><form><input name="login"><button>Sign in</button></form>';
      return response.writeHead(200, { 'content-type': 'text/html' }).end(form);
    }
    if (!people[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? '');
    if (params.resource) grant.addResourceScope(params.resource, params.scope ?? '');
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  async function exchange(context) {
    const { subject_token, subject_token_type, audience, resource, scope } = context.oidc.params;
    const verified = await jwtVerify(subject_token, state.key.publicKey, { issuer: url }).catch(() => undefined);
    if (!verified || subject_token_type !== ACCESS_TOKEN || verified.payload.exchange === false) {
      context.status = 400;
      context.body = { error: 'invalid_request', error_description: `${subject_token} cannot be exchanged` };
      return;
    }
    const access_token = await sign({
      sub: verified.payload.sub,
      aud: audience ?? resource,
      scope,
      jti: crypto.randomUUID(),
    });
    context.body = { access_token, issued_token_type: ACCESS_TOKEN, token_type: 'Bearer', expires_in: 600 };
  }

  function useKey(key) {
    state.key = key;
    provider = new Provider(url, {
      clients,
      jwks: { keys: [key.jwk] },
      cookies: { keys: ['for-the-tests'] },
      scopes: ['openid', 'offline_access', 'mcp', 'read'],
      claims: { openid: ['sub', 'groups', 'email'] },
      conformIdTokenClaims: false,
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
      extraTokenClaims: (_, { accountId }) => people[accountId],
      issueRefreshToken: (_, client) => client.grantTypeAllowed('refresh_token'),
      rotateRefreshToken: true,
      ttl: {
        AccessToken: accessTokenSeconds,
        Grant: 3600,
        IdToken: 600,
        Interaction: 600,
        RefreshToken: 3600,
        Session: 3600,
      },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        resourceIndicators: {
          enabled: true,
          useGrantedResource: () => true,
          getResourceServerInfo: (_, audience) => ({ audience, scope: 'mcp', accessTokenFormat: 'jwt' }),
        },
      },
    });
    provider.registerGrantType(TOKEN_EXCHANGE, exchange, [
      'subject_token',
      'subject_token_type',
      'requested_token_type',
      'audience',
      'resource',
      'scope',
    ]);
    provider.on('grant.success', ({ oidc }) => state.grants.push(oidc.params.grant_type));
    serve = provider.callback();
  }
  useKey(state.key);

  /** Goes where a browser would, and gives the address outside the issuer to which it is sent back. */
  async function signIn(authorizationUrl: string | URL, person: string) {
    const jar = new CookieJar();
    let next = new URL(authorizationUrl);
    while (next.origin === url) {
      if (next.pathname.startsWith('/interaction/')) next.searchParams.set('login', person);
      const response = await fetch(next, {
        redirect: 'manual',
        headers: { cookie: jar.getCookieStringSync(next.href) },
      });
      for (const line of response.headers.getSetCookie()) jar.setCookieSync(line, next.href);
      if (!response.headers.has('location')) throw new Error(await response.text());
      next = new URL(response.headers.get('location'), next);
    }
    return next;
  }

  return Object.assign(state, {
    url,
    sign,
    signIn,
    useKey,
    findAccessToken: (token: string) => provider.AccessToken.find(token),
    stop: () => server.close().closeAllConnections(),
  });
}
