import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, it, onTestFinished } from 'vitest';
import { createApp } from '../../src/app/app.js';
import { readOptions } from '../../src/app/options.js';
import { invoke } from '../../src/pipeline/invoke.js';
import { operation } from '../overlays/spec/serve-spec.js';
import { call } from '../support/executable.js';
import { built, loadApi, secured, serveApi } from './serve-api.js';

const spec = secured(
  Object.fromEntries(['enter', 'look', 'leave'].map((name) => [`/${name}`, { get: operation(name) }])),
  { visit: { type: 'apiKey', in: 'cookie', name: 'visit' } },
);

function createResponder() {
  let visits = 0;
  return ({ url, headers }, response) => {
    const value = url === '/enter' ? `visit-number-${++visits}` : undefined;
    const expiry = url === '/leave' ? ['visit=; Max-Age=0'] : [];
    const cookies = value ? [`visit=${value}; HttpOnly`, 'lang=en-US', 'admin=yes; Path=/admin'] : expiry;
    response.writeHead(200, { 'content-type': 'application/json', 'set-cookie': cookies });
    response.end(JSON.stringify({ said: `${value} ${headers.cookie}`, language: 'en-US' }));
  };
}

const listCookies = (requests) => requests.map(({ headers }) => headers.cookie);

it('keeps the cookies that an API sets until they expire, and shows none', async () => {
  const { client, requests } = await serveApi(spec, {
    respond: createResponder(),
    env: { SPECGATE_AUTH_VISIT: 'given' },
  });
  for (const name of ['enter', 'look', 'leave', 'look']) {
    const { text, data } = await call(client, name);
    expect(text).not.toContain('visit-number');
    expect(data.language).toBe('en-US');
  }
  const session = 'visit=visit-number-1; lang=en-US';
  expect(listCookies(requests)).toEqual(['visit=given', session, session, 'visit=given; lang=en-US']);
});

it('keeps them apart for each API and each known caller', async () => {
  const [one, two] = [
    await loadApi(spec, { name: 'one', respond: createResponder() }),
    await loadApi(spec, { name: 'two' }),
  ];
  const { config } = readOptions({ overlays: [one.overlay, two.overlay] }, {});
  const { services } = createApp({ ...config, isShared: true });
  const steps = ['ann one_enter', 'ben one_look', 'ben one_enter', 'ann one_look', 'ben one_look', 'ann two_look'];
  for (const [id, tool] of steps.map((step) => step.split(' '))) {
    await invoke(services, { tool, args: {}, caller: { id, scopes: [], claims: {} } });
  }
  const visits = listCookies([...one.requests, ...two.requests]).map((cookie) => cookie?.match(/\d/)[0]);
  expect(visits).toEqual([undefined, undefined, undefined, '1', '2', undefined]);
});

it('keeps none over HTTP for callers who share a token, and still masks them', async () => {
  const { overlay, requests } = await loadApi(spec, { respond: createResponder() });
  const token = 'a-shared-token-of-ample-length-0123456789';
  const server = await built.startHttp({ overlays: [overlay], port: 0, token });
  const client = new Client({ name: 'test', version: '0' });
  onTestFinished(() => client.close().then(() => server.close()));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  expect((await call(client, 'enter')).text).not.toContain('visit-number');
  await call(client, 'look');
  expect(listCookies(requests)).toEqual([undefined, undefined]);
});
