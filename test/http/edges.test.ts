/** Requests that a small slip would let out. */
import { expect, test, vi } from 'vitest';
import { connect } from '../../src/http/connection.js';
import { connected, read, service, write } from './routes.js';

test('a write that was cancelled already reaches no fetch, even one that ignores its signal', async () => {
  const fetch = vi.fn(async () => Response.json({}));
  const { send } = await connected(undefined, { fetch });
  await expect(send(write, {}, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(fetch).not.toHaveBeenCalled();
});

test.each(['https://token@shop.test', 'https://:hunter2@shop.test'])(
  'half a credential in %s is refused',
  (baseUrl) => {
    expect(() => connect(service, { baseUrl })).toThrow(/credentials/);
  },
);

test('a blank credential is not sent', async () => {
  const { send, requests } = await connected(undefined, { credentials: { token: ' \n', login: undefined } });
  await send({ ...read, security: [['token'], ['login']] }, {});
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('an answer that an injected fetch got by following a redirect is refused', async () => {
  const fetch = async () => Object.defineProperty(Response.json({}), 'redirected', { value: true });
  const { send } = await connected(undefined, { fetch });
  await expect(send(read, {})).rejects.toThrow(/redirect/i);
});
