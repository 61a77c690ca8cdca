import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createFixedAuthenticator } from '../../src/http/credentials.js';

const securitySchemes = {
  bearer: { type: 'bearer' },
  basic: { type: 'basic' },
  token: { type: 'http', scheme: 'Token' },
  key: { type: 'apiKey', in: 'header', name: 'X-Key' },
  query: { type: 'apiKey', in: 'query', name: 'key' },
  tls: { type: 'mutualTLS' },
};
const service = { name: 'shop', securitySchemes };
const route = (security) => ({ method: 'GET', path: '/', parameters: [], security });

function choose(set, security) {
  const authenticator = createFixedAuthenticator(service, Object.fromEntries(set.map((name) => [name, 'a:secret'])));
  return authenticator.choose(route(security));
}

it.each([
  ['no security', ['bearer'], undefined, ['bearer']],
  ['an empty list', ['bearer', 'key'], [], ['bearer', 'key']],
  ['a scheme that the spec does not define', ['bearer'], [['missing']], ['bearer']],
  ['that, beside a defined one', ['bearer'], [['key'], ['missing']], ['bearer']],
  ['only other schemes', ['bearer'], [['key'], ['tls']], []],
  ['two alternatives that do not collide', ['bearer', 'key', 'query'], [['bearer'], ['key']], ['bearer', 'key']],
  ['half of an alternative', ['key'], [['key', 'bearer']], ['key']],
  ['two that collide', ['bearer', 'basic'], [['basic'], ['bearer']], ['basic']],
  ['those, where one alternative is met', ['bearer', 'basic'], [['basic', 'key'], ['bearer']], ['bearer']],
])('chooses credentials for %s', (_, set, security, sent) => {
  expect(choose(set, security).map(({ scheme }) => scheme)).toEqual(sent);
});

it('fills no place twice, and leaves out a named credential only for one in its place', () => {
  const names = fc.subarray(['bearer', 'basic', 'token', 'key', 'query']);
  fc.assert(
    fc.property(names, fc.array(names, { maxLength: 3 }), (set, security) => {
      const places = choose(set, security).map(({ place }) => place);
      expect(new Set(places).size).toBe(places.length);
      for (const name of set.filter((one) => security.flat().includes(one))) {
        expect(places).toContain(choose([name], [])[0].place);
      }
    }),
  );
});

it.each(['abc', 'Token abc', 'token  abc\n'])('writes any HTTP scheme once before %j', async (secret) => {
  const request = { method: 'GET', origin: '', path: '/', query: '', headers: {} };
  const authenticator = createFixedAuthenticator(service, { token: secret });
  await authenticator.authenticate(request, route([['token']]));
  expect([request.headers, authenticator.secrets.all]).toEqual([{ authorization: 'Token abc' }, ['abc']]);
});
