/** What makes a field secret: its name, weighed with its value, its siblings, the spec and the operation. */
import { describe, expect, it } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { createRedactor } from '../../src/privacy/redactor.js';
import { CARD, IBAN, RANDOM, toBase64, UUID } from './samples.js';

const plain = createRedactor();

/** `«…»` stands around what must be masked. */
function expectMasked(marked: unknown, redactor = plain) {
  const json = JSON.stringify(marked);
  const given = JSON.parse(json.replace(/[«»]/g, ''));
  expect(redactor.data(given).value).toEqual(JSON.parse(json.replace(/«.*?»/g, MASK)));
}

describe('a name and its value', () => {
  it.each([
    {
      smtpPwd: '«tulip»',
      wifi_psk: '«tulip»',
      DB_PASS: '«tulip77»',
      privateKeyPem: '«tulip»',
      API_KEY_PROD: '«tulip»',
    },
    { authorization_header: '«Bearer tulip»', hmacKey: '«tulip»', doorPin: '«4821»', recovery_codes: ['«ab-12»'] },
    { mapsKey: `«${RANDOM}»`, credential: `«${RANDOM}»`, invite_token: `«${RANDOM}»`, exchangeToken: `«${RANDOM}»` },
    { secrets: { staging: '«tulip»' }, cookies: { session: '«tulip»' } },
  ])('masks %j', (data) => expectMasked(data));

  it.each([
    { secrets: [{ name: 'db', provider: 'vault' }] },
    { pass: 41, bypass: 'always', spin: '1234', pin: 'left', total_secrets: 3, max_tokens: '200', has_password: 'all' },
    { resumeToken: RANDOM, changeToken: RANDOM, previous_token: RANDOM, idempotency_key: RANDOM },
    { publicKey: RANDOM, partitionKey: RANDOM, key: RANDOM, mapsKey: 'north-america', routeKey: UUID },
    { secret: { secretName: 'db', defaultMode: 420, items: [{ key: 'user', path: 'user' }] }, existingSecret: 'db' },
    { secret: 'arn:aws:secretsmanager:eu-west-1:1:secret:db', apiKey: '/run/secrets/key', credentials: 'RN, BSc' },
    { password: '$'.concat('{DB_PASSWORD}'), apiKey: '{{ vault.key }}', client_secret: '********' },
    { authorization: { amount: 1200, currency: 'EUR', merchant: { city: 'Lyon' }, reference: RANDOM } },
    { credentials: { username: RANDOM, thumbprint: RANDOM, expiry: '2030-01-02T03:04:05Z' } },
    { tokens: [{ token: 'brown', balance: '4100' }], card_token: UUID, token: UUID },
  ])('shows %j', (data) => expectMasked(data));

  it('masks a number under a password, and no count', () => {
    expect(plain.data({ passcode: 482_193, secrets: 482_193 }).value).toEqual({ passcode: MASK, secrets: 482_193 });
  });
});

it.each([
  [
    [
      { name: 'DB_PASSWORD', value: '«tulip»' },
      { name: 'LOG_LEVEL', value: 'debug' },
    ],
  ],
  [{ ParameterKey: 'ApiToken', ParameterValue: '«tulip»' }],
  [
    [
      { key: 'a', value: '«tulip»', is_secret: true },
      { key: 'b', value: 'rose', is_secret: false },
    ],
  ],
  [{ Name: '/app/db', Type: 'SecureString', Value: '«tulip»' }],
  [{ passwords: [{ name: 'first', value: '«tulip»' }], authorization: { scheme: 'Basic', parameter: '«tulip»' } }],
  [{ primaryKey: '«tulip»', secondaryKey: '«rose»', table: { primaryKey: 'id' } }],
  [{ kubeconfigs: [{ name: 'admin', value: '«tulip»' }] }],
  [{ args: ['--db-password', '«tulip»', '--token-file', 'a.txt', '--password', '--quiet'] }],
  [{ id: 7, token: `«${UUID}»` }],
  [{ token: `«${UUID}»`, expires_in: 60 }],
  [{ kty: 'EC', x: RANDOM.slice(1), d: `«${RANDOM}»` }],
  [{ kind: 'Secret', metadata: { name: 'db' }, data: { host: `«${toBase64('db')}»` }, type: 'Opaque' }],
  [{ kind: 'SecretList', items: [{ metadata: { name: 'db' }, data: { host: `«${toBase64('db')}»` } }] }],
  [{ kind: 'ConfigMap', data: { host: 'db' } }],
])('weighs the siblings in %j', (data) => expectMasked(data));

it.each([
  [{ name: 'createAccessToken' }, { id: 1, sha1: `«${RANDOM}»` }],
  [{ name: 'getCommit' }, { id: 1, sha1: RANDOM }],
  [{ name: 'read', path: '/accounts/{id}/listKeys' }, { keys: [{ keyName: 'one', value: `«${RANDOM}»` }] }],
  [{ name: 'createDeployKey' }, { key: `«${RANDOM}»` }],
  [
    { name: 'read', path: '/secrets/{name}' },
    { value: '«tulip»', tags: [{ key: 'team', value: 'web' }] },
  ],
  [{ name: 'read', path: '/settings/{name}' }, { value: 'tulip' }],
  [{ name: 'getOrder', takesBack: (name) => name === 'ordertoken' }, { order_token: RANDOM }],
  [{ name: 'getOrder', takesBack: () => true }, { access_token: `«${RANDOM}»` }],
  [
    { name: 'read', secretFields: [['rows', '[]', 'word']] },
    { rows: [{ word: '«tulip»' }], word: 'rose' },
  ],
  [
    { name: 'read', secretFields: [['env', '*']] },
    { env: { 'a.b': '«tulip»', on: true }, other: 'rose' },
  ],
  [
    { name: 'read', secretFields: [['**', 'word']] },
    { word: '«a»', kids: [{ kids: [{ word: '«b»', id: 'c' }] }] },
  ],
])('weighs the operation %j in %j', (source, data) => expectMasked(data, plain.from(source)));

describe('numbers of accounts and people', () => {
  const data = {
    payee_account_number: '«55501234»',
    tax_id: '«12-3456789»',
    passportNumber: '«X1234567»',
    passport: { documentNumber: '«X1234568»', country: 'DE' },
    identity_documents: [{ document_no: '«X1234569»' }],
    traveller: { documentType: 'PASSPORT', idNumber: '«X1234560»' },
    invoice: { documentNumber: 'INV-2041' },
    card: { number: '«5500 1234 1234 0001»', last4: '0001' },
    ach: { account: '«55501235»', routing: '011000015' },
    documents: [{ type: 'us_ssn', value: '«078051120»' }],
    note: `Pay «${IBAN}», or card «${CARD}». SSN «078-05-1120».`,
  };
  it('are masked by name or by checksum', () => expectMasked(data));

  it('are told from ids and from what is already masked', () => {
    const wrongSum = `${IBAN.slice(0, -1)}1`;
    expectMasked({
      id: CARD,
      text: `Order ${CARD}`,
      account_number: '****1234',
      taxId: UUID,
      ref: wrongSum,
      number: 123_456,
    });
  });

  it('are shown by reveal', () => {
    expectMasked({ iban: IBAN, text: 'ssn=078051120' }, createRedactor({ reveal: ['iban', 'ssn'] }));
  });
});

it('masks a secret wherever the result repeats it, unless it may be a coincidence', () => {
  expectMasked({ secret: `«${RANDOM}»`, hook: `https://example.org/in/«${RANDOM}»` });
  expectMasked({ password: '«postgres»', user: 'postgres' });
});

it('leaves whole the links that the agent follows', () => {
  const files = 'https://files.example.org/a';
  expectMasked({
    next: `${files}?token=${RANDOM}`,
    download_url: `${files}?token=${RANDOM}`,
    url: `${files}?se=2030-01-01&sp=r&sig=${RANDOM}`,
    s3: `${files}?X-Amz-Credential=AKIA${'B2'.repeat(8)}%2F20300101&X-Amz-Expires=60&X-Amz-Security-Token=${RANDOM}`,
  });
  expectMasked({
    container: `${files}?se=2030-01-01&sp=rwdl&sig=«${RANDOM}»`,
    trigger: `${files}?code=«${RANDOM}»`,
    next: 'https://ann:«tulip77»@example.org/?page=2',
  });
});

describe('redact', () => {
  const redactor = createRedactor({ redact: ['owner.phone', 'notes'] });

  it('masks the leaves of a field, a value that a sibling names, and a field that is derived', () => {
    const data = { notes: { a: ['«x»'], b: null }, extra: [{ name: 'notes', value: '«x»' }], title: '«x»' };
    expectMasked(data, redactor.from({ name: 'read', origins: new Map([['title', 'notes']]) }));
  });

  it.each([
    '{"id":1,"owner":{"phone":"«555 0100»"}}\n{"id":2,"notes":{"a":"«x»"}}\n',
    '<user><ns:notes kind="a">«call <b>Ann</b>»</ns:notes><id>1</id></user>',
    '<user notes="«call Ann»" id="1"/>',
    'id,notes,city\r\n1,"«call, then write»",Lyon\r\n2,«x»,Oslo',
    'id: 1\nnotes: «call Ann»\n',
    'user:\n  notes:\n    «- call\n    - write»\n  id: 1',
    'Bad phone: «555 0100», try again',
  ])('holds in the text %j', (text) => expectMasked({ text }, redactor));

  it('holds in a message that repeats a listed value', () => {
    expect(redactor.withListed({ owner: { phone: 5_550_100 } }).message('5550100 is taken')).toBe(`${MASK} is taken`);
  });

  it.each(['phone, ssn', '*ssn*', '$.ssn', '/user/ssn', 'rows[0].ssn', 'a..b', ' '])(
    'refuses the entry %j',
    (entry) => {
      expect(() => createRedactor({ redact: [entry] })).toThrow(`redact has the entry ${JSON.stringify(entry)}`);
    },
  );

  it('takes names with signs in them', () => {
    const data = { $ref: '«a»', 'example.org/owner': '«b»', 'First Name': '«c»' };
    expectMasked(data, createRedactor({ redact: Object.keys(data) }));
  });
});
