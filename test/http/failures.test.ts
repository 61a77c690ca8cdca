import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/http/connection.js';
import { toCallError, unreachable } from '../../src/http/failures.js';
import { startUpstream } from '../support/upstream.js';
import { connected, service, transports, write } from './routes.js';

const failure = (cure: RegExp) => ({ code: 'UPSTREAM_UNREACHABLE', message: expect.stringMatching(cure) });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['DEPTH_ZERO_SELF_SIGNED_CERT', /--ca FILE/],
  ['UNABLE_TO_GET_ISSUER_CERT_LOCALLY', /--ca FILE/],
  ['CERT_HAS_EXPIRED', /clock/],
  ['ERR_TLS_CERT_ALTNAME_INVALID', /another host name/],
  ['ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED', /cert and key/],
  ['ENOTFOUND', /host name was not found/],
])('a write that meets %s is known to have failed, and the cure is named', (code, cure) => {
  const error = new TypeError('fetch failed', { cause: Object.assign(new Error('x'), { code }) });
  expect(toCallError(unreachable(error), true)).toMatchObject(failure(cure));
});

test.each(transports)('through %s, https to a plain port says so', async (_, fetch) => {
  const { url } = await startUpstream();
  const { send } = connect(service, { baseUrl: url.replace('http', 'https'), fetch });
  await expect(send(write, {})).rejects.toMatchObject(failure(/speaks plain http/));
});

test.each(['http', 'https'])("a proxy's 407 on a write over %s asks for its login", async (scheme) => {
  const proxy = createServer((_, response) => response.writeHead(407).end());
  proxy.on('connect', (_, socket) => socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  vi.stubEnv(`${scheme.toUpperCase()}_PROXY`, `127.0.0.1:${(proxy.address() as AddressInfo).port}`);

  const { url, requests } = await startUpstream();
  const { send } = connect(service, { baseUrl: url.replace('http', scheme) });
  await expect(send(write, {})).rejects.toMatchObject(failure(/407.*user:password/));
  expect(requests).toEqual([]);
});

test('so does a 407 from a proxy that no variable names', async () => {
  const { send } = await connected(() => new Response(null, { status: 407 }));
  await expect(send(write, {})).rejects.toMatchObject(failure(/407/));
});
