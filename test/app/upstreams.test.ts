import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { api } from '../../generated/lax/operations.js';
import { createHttpHandler, createServer, defineOverlay } from '../../src/index.js';
import { call, runCli } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { built, setVariables } from './serve-api.js';

function writeSpec(name, url) {
  const operation = (verb) => ({ operationId: `${verb}_${name}`, responses: { 200: { description: 'Done' } } });
  const spec = {
    openapi: '3.1.0',
    info: { title: name, version: '1' },
    servers: [{ url }],
    security: [{ bearerAuth: [] }],
    paths: { '/thing': { get: operation('get'), delete: operation('delete') } },
    components: { securitySchemes: { bearerAuth: { type: 'http', scheme: 'bearer' } } },
  };
  return join(scratchFolder({ [`${name}.json`]: JSON.stringify(spec) }), `${name}.json`);
}

describe('two APIs in one server', () => {
  async function loadBoth(options = {}) {
    const [one, two] = [await startUpstream(), await startUpstream()];
    const files = [writeSpec('one', one.url), writeSpec('two', two.url)];
    const overlays = await Promise.all(
      files.map((file) => built.loadSpecOverlay(file, { allowWrites: true, ...options })),
    );
    return { one, two, overlays };
  }

  it('sends each call to its own server, with its own credential', async () => {
    const { one, two, overlays } = await loadBoth();
    setVariables({ SPECGATE_AUTH_ONE_BEARERAUTH: 'first-token', SPECGATE_AUTH_TWO_BEARERAUTH: 'second-token' });
    const client = await connectInMemory(built.createServer({ overlays, unattended: true }));
    await call(client, 'delete_one');
    await call(client, 'get_two');
    expect(one.requests).toMatchObject([{ method: 'DELETE', headers: { authorization: 'Bearer first-token' } }]);
    expect(two.requests).toMatchObject([{ method: 'GET', headers: { authorization: 'Bearer second-token' } }]);

    setVariables({ SPECGATE_AUTH_BEARERAUTH: 'whose-token' });
    expect(() => built.createServer({ overlays })).toThrow(
      /SPECGATE_AUTH_BEARERAUTH could be for one or for two.*_ONE_/,
    );
  });

  it('stops at a repeated name', async () => {
    const { overlays } = await loadBoth({ name: 'shop' });
    expect(() => built.createServer({ overlays })).toThrow(/Two overlays are named "shop"/);
  });

  it('keeps apart two overlays of one generated API', async () => {
    const [live, staging] = [await startUpstream(), await startUpstream()];
    const tools = { jobs: { operation: 'GET /jobs', effect: 'read', description: 'Jobs.' } };
    const overlays = Object.entries({ live, staging }).map(([name, { url }]) =>
      defineOverlay({ name, prefix: `${name}_`, api, baseUrl: url, tools }),
    );
    await call(await connectInMemory(createServer({ overlays })), 'live_jobs');
    expect([live.requests.length, staging.requests.length]).toEqual([1, 0]);
  });
});

it("refuses to serve the public with the operator's credential", async () => {
  const args = ['tools', '--public', '--spec', writeSpec('one', 'http://127.0.0.1:1')];
  const refused = await runCli(args, { env: { SPECGATE_AUTH_BEARERAUTH: 'first-token' } });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/--public would let anyone read/) });
  expect((await runCli(args)).code).toBe(0);
});

it.each([['no number'], [''], [null]])('stops a library server whose pin %j a tool would refuse', async (limit) => {
  const options = { upstreams: ['lax'], sandbox: true, pin: { lax_list_jobs: { limit } } };
  const refusal = { code: 'BAD_CONFIG', message: expect.stringMatching(/option pin.*cannot take the pinned value/) };
  await expect(createServer(options).connect({})).rejects.toMatchObject(refusal);
  await expect(createHttpHandler(options).ready).rejects.toMatchObject(refusal);
});
