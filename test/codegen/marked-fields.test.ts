import { expect, it } from 'vitest';
import { compileOperation, json, ref } from './support.js';

const password = { type: 'string', format: 'password' };

async function marked(schema: object, schemas: object = {}) {
  const { operation } = await compileOperation({ responses: { 200: json(schema) } }, { components: { schemas } });
  const join = (paths) => paths?.map((steps) => steps.join(' '));
  return { secret: join(operation.secretFields), base64: join(operation.base64Fields) };
}

it('finds secrets and base64 through references, lists, dictionaries and unions', async () => {
  const User = {
    properties: {
      'login.pass': password,
      keys: { ...ref('Keys'), 'x-ms-secret': true },
      pin: { 'x-sensitive': 'true' },
      draft: { writeOnly: true, 'x-ms-secret': false },
      data: { additionalProperties: { format: 'byte' } },
      photo: { oneOf: [{ contentEncoding: 'base64' }, ref('Gone')] },
    },
  };
  expect(await marked({ items: { allOf: [ref('User')] } }, { User, Keys: {} })).toEqual({
    secret: ['[] login.pass', '[] keys', '[] pin'],
    base64: ['[] data *', '[] photo'],
  });
});

it('says nothing of an answer without marks', async () => {
  expect(await marked({ properties: { password: { type: 'string' } } })).toEqual({});
});

it('covers every depth of a recursive answer', async () => {
  const Node = { properties: { children: { items: ref('Node') }, keys: { items: password } } };
  expect((await marked(ref('Node'), { Node })).secret).toEqual(['children [] ** keys []', 'keys []']);
});

it('falls back on names where the paths are too many to list', async () => {
  const level = (index: number) => [`T${index}`, { properties: { a: ref(`T${index + 1}`), b: ref(`T${index + 1}`) } }];
  const schemas = Object.fromEntries(Array.from({ length: 40 }, (_, index) => level(index)));
  const { secret } = await marked(ref('T0'), { ...schemas, T40: { properties: { key: password } } });
  expect(secret).toEqual(['** key']);
});
