import { once } from 'node:events';
import { expect, it } from 'vitest';
import { call } from '../../support/executable.js';
import { document, object, operation, serveSpec } from './serve-spec.js';

const declared = { 'application/json': { schema: object({ id: { type: 'integer' } }, { required: ['id'] }) } };
const spec = document({
  '/thing': {
    get: operation('read', { responses: { 200: { description: 'OK', content: declared } } }),
    post: operation('write'),
  },
});
const typed = (content, type) => new Response(content, { headers: { 'content-type': type } });

it('passes on an answer that has drifted from the spec, and gives errors as text alone', async () => {
  const answers = [{ other: 'shape' }, [1, 2], Response.json({ message: 'No such thing' }, { status: 404 })];
  const { client } = await serveSpec(spec, { respond: () => answers.shift() });
  expect((await call(client, 'read')).result.structuredContent).toMatchObject({ other: 'shape' });
  expect(Object.values((await call(client, 'read')).result.structuredContent)).toContainEqual([1, 2]);
  const { result, text } = await call(client, 'read');
  expect(text).toMatch(/^NOT_FOUND: HTTP 404.*No such thing/s);
  expect(result.structuredContent).toBeUndefined();
});

it('takes empty, text and image answers', async () => {
  const png = Buffer.from('89504e470d0a1a0a', 'hex');
  const answers = [new Response(null, { status: 204 }), typed('pong', 'text/plain'), typed(png, 'image/png')];
  const { client } = await serveSpec(spec, { respond: () => answers.shift() });
  expect((await call(client, 'write')).data).toMatchObject({ status: 204 });
  expect((await call(client, 'read')).data).toMatchObject({ text: 'pong' });
  const image = { type: 'image', mimeType: 'image/png', data: png.toString('base64') };
  expect((await call(client, 'read')).result.content).toContainEqual(image);
});

it('trims a large answer by whole items, and says so in both forms', async () => {
  const items = Array.from({ length: 2000 }, (_, id) => ({ id, name: `Item ${id}` }));
  const { client } = await serveSpec(spec, { flags: ['--max-result-bytes', '4096'], respond: () => ({ items }) });
  const { text, data, result } = await call(client, 'read');
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4096);
  expect(data.items.length).toBeGreaterThan(10);
  expect(data.items).toEqual(items.slice(0, data.items.length));
  expect(text).toMatch(/2,?000/);
  expect(result.structuredContent).toEqual(data);
});

it('never repeats a write whose answer is lost, and says that the outcome is unknown', async () => {
  const flags = ['--allow-writes', '--timeout-ms', '2000'];
  const { client, requests } = await serveSpec(spec, { flags, respond: () => undefined });
  expect((await call(client, 'write')).text).toMatch(/^OUTCOME_UNKNOWN: .*check/is);
  expect(requests).toHaveLength(1);
});

it('drops the request of a read that the client cancels', async () => {
  const cancel = new AbortController();
  let dropped: Promise<unknown> | undefined;
  const respond = (_, response) => {
    dropped = once(response, 'close');
    cancel.abort();
  };
  const { client } = await serveSpec(spec, { flags: ['--timeout-ms', '600000'], respond });
  await expect(client.callTool({ name: 'read' }, undefined, { signal: cancel.signal })).rejects.toThrow();
  await expect(dropped).resolves.toEqual([]);
});
