import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { expect, it, onTestFinished } from 'vitest';
import { document, operation } from '../overlays/spec/serve-spec.js';
import { call } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { built } from './serve-api.js';

const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
const [theirs, ours] = await Promise.all(
  ['server', 'agent'].map((value) =>
    generate([{ name: 'commonName', value }], { keyType: 'ec', algorithm: 'sha256', extensions }),
  ),
);
const folder = scratchFolder({ ca: theirs.cert, cert: ours.cert, key: ours.private, other: theirs.private });
const [ca, cert, key, otherKey] = ['ca', 'cert', 'key', 'other'].map((name) => join(folder, name));

/** Says whose certificate it was shown. */
async function startTls(spec, rejectUnauthorized = false) {
  const options = {
    cert: theirs.cert,
    key: theirs.private,
    ca: ours.cert,
    requestCert: true,
    rejectUnauthorized,
  };
  const server = createServer(options, ({ url, socket }, response) => {
    const body = url === '/api.json' ? spec : { shown: socket.authorized && socket.getPeerCertificate().subject.CN };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}`;
}

it("trusts the API's own authority, and shows its certificate to that origin alone", async () => {
  const servers = [{ url: await startTls() }];
  const url = await startTls(
    document({ '/own': { get: operation('own') }, '/far': { get: operation('far', { servers }) } }),
  );
  await expect(built.loadSpecOverlay(`${url}/api.json`)).rejects.toThrow('--ca FILE');

  const overlay = await built.loadSpecOverlay(`${url}/api.json`, { ca, cert, key });
  const client = await connectInMemory(built.createServer({ overlays: [overlay] }));
  expect([(await call(client, 'own')).data.shown, (await call(client, 'far')).data.shown]).toEqual(['agent', false]);
});

it.each([
  [{ cert }, 'needs both "cert" and "key"'],
  [{ cert, key: cert }, 'holds no private key'],
  [{ cert, key: otherKey }, "certificate's own key"],
])('refuses a client certificate that cannot work, in case %#', async (options, message) => {
  await expect(built.loadSpecOverlay(`${await startTls()}/api.json`, options)).rejects.toThrow(message);
});

it('names the client certificate when a server hangs up on one that it does not accept', async () => {
  const url = await startTls({}, true);
  await expect(built.loadSpecOverlay(`${url}/api.json`, { ca, cert: ca, key: otherKey })).rejects.toThrow(
    'cert and key',
  );
});
