/** A server with `auth`, and clients that have signed in to it. */
import { afterAll, onTestFinished } from 'vitest';
import { built } from '../app/serve-api.js';
import { overHttp } from '../mcp/support.js';
import { startIssuer, TOKEN_EXCHANGE } from '../support/issuer.js';
import { scratchFolder } from '../support/scratch.js';

export const AUDIENCE = 'https://mcp.example/mcp';
export const CONSOLE = 'https://mcp.example/console';
export const CLIENT = { clientId: 'specgate', clientSecret: 'the secret of the gate' };

export async function startTeam(people) {
  const client = {
    client_id: CLIENT.clientId,
    client_secret: CLIENT.clientSecret,
    redirect_uris: [CONSOLE],
    grant_types: ['authorization_code', TOKEN_EXCHANGE],
  };
  const issuer = await startIssuer({ people, clients: [client] });
  afterAll(issuer.stop);

  async function serve({ auth, ...options }) {
    const events = [];
    const server = await built.startHttp({
      port: 0,
      stateDir: scratchFolder(),
      audit: (event) => events.push(event),
      clientSecret: CLIENT.clientSecret,
      auth: { issuer: issuer.url, audience: AUDIENCE, clientId: CLIENT.clientId, ...auth },
      ...options,
    });
    onTestFinished(() => server.close());
    async function connect(sub, { claims = {}, kind = '1.x over HTTP', elicit, modes } = {}) {
      const token = await issuer.sign({ sub, aud: AUDIENCE, ...claims });
      return Object.assign(await overHttp[kind](server.url, elicit, { token, modes }), { token });
    }
    return { url: server.url, events, connect };
  }
  return { issuer, serve };
}
