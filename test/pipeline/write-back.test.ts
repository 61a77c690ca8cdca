/** What is read and written back stays exact. These need many calls, and so run in this process. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MASK, NOT_UTF8 } from '../../src/privacy/mask.js';
import { RANDOM, toBase64 } from '../privacy/samples.js';
import { call } from '../support/executable.js';
import { serveInProcess } from './editable-api.js';

const LONG = '12345678901234567890';
const answer = (bytes, type = 'application/json') => new Response(bytes, { headers: { 'content-type': type } });

describe('a number that a double would change', () => {
  it.each([
    `{"id":${LONG},"ratio":0.12345678901234567891,"far":1e400,"text":"${LONG}"}`,
    `{"rows":[{"id":${LONG}},{"id":"${LONG}1"},{"id":7}]}`,
    `{"id":${LONG},"password":"tulip-77-rose","account_number":${LONG}1}`,
    LONG,
  ])('goes back as it was in %s', async (json) => {
    const stored = `{"document":${json}}`;
    const { client, read, writes } = await serveInProcess({ '/documents/1': answer(stored) });
    await call(client, 'putDocument', { id: '1', ...(await read('getDocument')) });
    expect(writes()).toEqual([stored]);
  });

  it('stays a number when it is changed, and is refused where its field holds both kinds', async () => {
    const stored = answer(`{"document":{"id":${LONG},"ids":[${LONG},"${LONG}"]}}`);
    const { client, writes } = await serveInProcess({ '/documents/1': stored });
    await call(client, 'putDocument', { id: '1', document: { id: `${LONG}1` } });
    const { code } = await call(client, 'putDocument', { id: '1', document: { ids: [LONG] } });
    expect([code, writes()]).toEqual(['MASKED_VALUE', [`{"document":{"id":${LONG}1}}`]]);
  });

  it('costs no read where the schema has a type, and is sent as given where nothing was read', async () => {
    const { client, requests } = await serveInProcess({});
    await call(client, 'putHook', { id: '1', events: [LONG] });
    await call(client, 'putDocument', { id: '1', document: LONG });
    expect(requests.map(({ body }) => body)).toEqual([`{"events":["${LONG}"]}`, '', `{"document":"${LONG}"}`]);
  });

  it('is refused while the original cannot be read', async () => {
    const { client, writes } = await serveInProcess({ '/documents/1': Response.json({}, { status: 500 }) });
    const { code } = await call(client, 'putDocument', { id: '1', document: LONG });
    expect([code, writes()]).toEqual(['MASKED_VALUE', []]);
  });
});

describe('a text that is not UTF-8', () => {
  const FILE = 'user,password\nRené,tuliprose\n';
  const shown = `${NOT_UTF8}user,password\nRené,${MASK}\n`;

  it.each([
    ['text/plain; charset=iso-8859-1', Buffer.from(FILE, 'latin1'), shown],
    ['text/plain', Buffer.from('café', 'latin1'), `${NOT_UTF8}caf\uFFFD`],
    ['text/plain; charset=utf-16le', Buffer.from('a', 'utf16le'), `${NOT_UTF8}a`],
    ['application/octet-stream', Buffer.from('\uFEFFa', 'utf16le'), `${NOT_UTF8}a`],
  ])('is refused at any URL, and as base64: %s', async (type, bytes, expected) => {
    const { client, read, writes } = await serveInProcess({ '/texts/1': answer(bytes, type) });
    const { text } = await read('getText');
    expect(text).toBe(expected);
    for (const [tool, args] of [
      ['putText', { body: `${text}more` }],
      ['putFile', { content: `base64-text:${text}` }],
      ['putFile', { content: toBase64(text) }],
    ] as const) {
      const refusal = await call(client, tool, { id: '1', ...args });
      expect([refusal.code, refusal.text]).toEqual(['MASKED_VALUE', expect.stringContaining('stored as UTF-8')]);
    }
    expect(writes()).toEqual([]);
  });

  it('has no marker where its bytes are the same in UTF-8, or nothing can be written', async () => {
    const type = 'text/plain; charset=iso-8859-1';
    const writable = await serveInProcess({ '/texts/1': answer('cafe', type) });
    const readOnly = await serveInProcess(
      { '/texts/1': answer(Buffer.from('café', 'latin1'), type) },
      { readOnly: true },
    );
    expect([(await writable.read('getText')).text, (await readOnly.read('getText')).text]).toEqual(['cafe', 'café']);
  });

  it('is refused inside JSON, unless the upstream really holds the replacement character', async () => {
    const valid = '{"document":"caf\uFFFD"}';
    const { client, read, writes } = await serveInProcess({
      '/documents/1': answer(Buffer.from('{"document":"café"}', 'latin1')),
      '/documents/2': answer(valid),
    });
    const write = async (id) =>
      (await call(client, 'putDocument', { id, ...(await read('getDocument', { id })) })).code;
    expect([await write('1'), await write('2'), writes()]).toEqual(['MASKED_VALUE', undefined, [valid]]);
  });
});

it('restores through the names that an overlay gives the arguments of the read and of the write', async () => {
  const tools = {
    show: { operation: 'GET /hooks/{id}', effect: 'read', description: 'Reads.', rename: { id: 'hook' } },
    save: {
      operation: 'PUT /hooks/{id}',
      effect: 'write',
      description: 'Writes.',
      arguments: ['id', 'url', 'secret', 'rules'],
      rename: { id: 'target', secret: 'url', url: 'address', rules: 'filters' },
    },
  };
  const stored = `{"url":"https://ci.example/a","secret":"tuliprose-irislily","rules":[${LONG}]}`;
  const { client, writes } = await serveInProcess({ '/hooks/1': answer(stored) }, { tools });
  const args = { target: '1', address: 'https://ci.example/b', url: MASK, filters: [LONG] };
  const moved = await call(client, 'save', { ...args, address: MASK });
  const { text } = await call(client, 'save', args);
  expect([moved.code, writes()], text).toEqual(['MASKED_VALUE', [stored.replace('/a', '/b')]]);
});

describe('whatever is read, changed in one part and written back', () => {
  const secret = fc.stringMatching(/^[a-z]{6}$/).map((word) => `Zq7${word}`);
  const pem = `-----BEGIN PRIVATE KEY-----\nZq7${RANDOM}${RANDOM}\n-----END PRIVATE KEY-----`;
  const line = fc.oneof(
    fc.constantFrom('', '[db]', '[cache]', 'PORT=1', '\fภาษา\u200Bไทย', `# ${MASK}`, 'a\u202Eb', 'a\u{E0070}', pem),
    fc.nat(99).map((count) => `COUNT=${count}`),
    fc.tuple(fc.constantFrom('DB_PASSWORD=', 'API_SECRET=', 'password: '), secret).map((parts) => parts.join('')),
    secret.map((word) => `URL=postgres://app:${word}@db/app`),
  );
  const file = fc.record({
    start: fc.constantFrom('', '\uFEFF'),
    lines: fc.array(line, { minLength: 1, maxLength: 10 }),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    isLong: fc.nat(9).map((chance) => chance === 0),
  });
  const change = fc.record({ at: fc.nat(), kind: fc.constantFrom('replace', 'insert', 'remove') });
  const apply = (items, { at, kind }, item) =>
    items.toSpliced(at % items.length, kind === 'insert' ? 0 : 1, ...(kind === 'remove' ? [] : [item]));
  const FILLER = 'FILLER=1\n'.repeat(500);
  const options = { seed: 13, numRuns: 80 };

  /** `mustWork` says that the change is an ordinary one, which may not be refused. */
  async function expectExact({ client, requests }, tool, args, expected, mustWork) {
    const { code, text: answer } = await call(client, tool, { id: '1', ...args });
    const sent = requests.splice(0).flatMap((request) => (request.method === 'PUT' ? request.body : []));
    expect([code, sent], answer).toEqual(code && !mustWork ? ['MASKED_VALUE', []] : [undefined, [expected]]);
    expect(JSON.stringify(args) + answer).not.toContain('Zq7');
  }

  it.each([
    ['text', 'Text', (whole) => whole, ({ text: shown }) => shown, (edited) => ({ body: edited })],
    [
      'base64',
      'File',
      (whole) => ({ encoding: 'base64', content: toBase64(whole) }),
      ({ content }) => content.replace('base64-text:', ''),
      (edited) => ({ content: `base64-text:${edited}` }),
    ],
  ])('is stored exactly, or refused: %s', async (form, name, store, unwrap, wrap) => {
    const stored = {};
    const server = await serveInProcess(stored, { maxResultBytes: 4000 });
    const property = fc.asyncProperty(file, change, async ({ start, lines, lineEnd, isLong }, edit) => {
      const join = (all) => [`${start}# Settings`, ...all, isLong ? FILLER : '# End'].join(lineEnd);
      stored[`/${name.toLowerCase()}s/1`] = store(join(lines));
      const shown = unwrap(await server.read(`get${name}`)).split(lineEnd);
      const shownLines = shown.slice(1, lines.length + 1);
      const edited = shown.toSpliced(1, lines.length, ...apply(shownLines, edit, 'MODE=fast')).join(lineEnd);
      const expected = join(apply(lines, edit, 'MODE=fast'));
      const target = shownLines[edit.at % lines.length];
      const isOrdinary = edit.kind === 'insert' || !/\[(REDACTED|INVISIBLE)\]/.test(target);
      const sent = form === 'text' ? expected : JSON.stringify({ content: toBase64(expected) });
      await expectExact(server, `put${name}`, wrap(edited), sent, isOrdinary && !isLong);
    });
    await fc.assert(property, options);
  });

  it('is stored exactly, or refused: JSON', async () => {
    const plain = fc.oneof(fc.nat(), fc.boolean(), fc.constantFrom(null, 'one\rtwo', '\uFEFFa', 'a\u202Eb', MASK));
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, plain, tie('row'), fc.array(tie('row'), { maxLength: 4 })),
      row: fc.record({ id: fc.nat(3), password: secret, note: plain, more: tie('value') }, { requiredKeys: [] }),
    }));
    const listHolders = (one, path = []) =>
      typeof one === 'object' && one
        ? [path, ...Object.keys(one).flatMap((key) => listHolders(one[key], [...path, key]))]
        : [];
    function edit(root, path, how) {
      const copy = structuredClone(root);
      const holder = path.reduce((at, key) => at[key], copy);
      if (!Array.isArray(holder)) holder.note = 'changed';
      else holder.splice(0, holder.length, ...apply(holder, how, { note: 'new' }));
      return { document: copy };
    }
    const stored = {};
    const server = await serveInProcess(stored);
    const property = fc.asyncProperty(value, value, secret, fc.nat(), change, async (a, b, password, pick, how) => {
      const original = JSON.parse(JSON.stringify({ a, b, password }));
      stored['/documents/1'] = { document: original };
      const shown = (await server.read('getDocument')).document;
      const paths = listHolders(original);
      const path = paths[pick % paths.length];
      const isOutsideArrays =
        !path.some((key) => /\d/.test(key)) && !Array.isArray(path.reduce((at, key) => at[key], original));
      await expectExact(
        server,
        'putDocument',
        edit(shown, path, how),
        JSON.stringify(edit(original, path, how)),
        isOutsideArrays,
      );
    });
    await fc.assert(property, options);
  });
});
