import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { createRedactor, type Masked } from '../../src/privacy/redactor.js';
import { replaceSpans } from '../../src/privacy/spans.js';
import { pemLine, RANDOM, toBase64 } from './samples.js';

const plain = createRedactor();
const BODY = RANDOM.repeat(2);
const variable = (name: string) => `$\{${name}}`;

/** `«…»` stands around what must be masked. */
const SECRETS = [
  // Settings.
  'HOST=db\nDB_PASSWORD=«a&b c;d»\nexport API_TOKEN="«tulip-77-rose»" # old\n',
  'JWT_SECRET=«keyboard cat»\nDB_PASSWORD="«Super Secret Password»"\nADMIN_PASSWORD=«$tu1ip»',
  '[db]\npassword = «tuliprose»\nport = 5432',
  'spring.datasource.password=«Tul!p(77»',
  'db:\n  password: «tulip rose iris lily» # four words\n  user: app',
  'signing_key: |\n  «first\n  second»\nport: 1',
  'env:\n  - name: DB_PASSWORD\n    value: «tuliprose»\n  - name: MODE\n    value: tuliprose',
  'environment:\n  - "DB_PASSWORD=«tuliprose»"',
  '@@ -1 +1 @@\n-SMTP_PASSWORD=«tuliprose»\n+SMTP_PASSWORD=«irislily»',
  'kind: ConfigMap\ndata:\n  a: b\n---\nkind: Secret\nstringData:\n  a: «b»\n  c: |\n    «d»\ntype: Opaque\n',
  // Code, commands and logs.
  'const client = connect({ user: "app", password: "«tuliprose»" });',
  `import os\nAPI_KEY = '«${RANDOM}»'`,
  'level=info user=ann password=«tulip77» ok=true',
  `PGPASSWORD=«${RANDOM}» psql`,
  `git clone https://«${RANDOM}»@example.org/a.git`,
  "define('DB_PASSWORD', '«tulip77»');",
  'const password: string = "«tuliprose»";',
  'Try `run();`\nrun();\n\npassword: «tulip77»\n',
  'mysql --password=«tuliprose» app',
  'curl -s -u ann:«tulip77» https://example.org',
  "CREATE USER app IDENTIFIED BY '«tulip77»';",
  'machine example.org login ann password «tulip77»',
  `> Authorization: token «${RANDOM}»\n> Cookie: theme=dark; sid=«${RANDOM}»`,
  `https://example.org/?next=%2Fa%3Fapi_key%3D«${RANDOM}»`,
  `GITHUB_TOKEN_CI=«${RANDOM}»\nPUBLIC_KEY_CI=${RANDOM}`,
  `$key = '«${RANDOM}»';`,
  `Activation key : «${RANDOM}»`,
  `%define token «${RANDOM}»`,
  "define( 'AUTH_SALT',   '«t7|l i`p+R0 se~»' );",
  'setopt(curl, CURLOPT_PASSWORD, "«tulip77»");',
  'ConvertTo-SecureString "«tulip77»" -AsPlainText',
  'keytool -storepass «tulip77» && deploy --db-password «iris88» --password-stdin',
  'docker login -u ann -p «tulip77» example.org\nsshpass -p «iris88» ssh db\nredis-cli -h db -a «lily99»',
  `MYSQLPASS: «${RANDOM}»\nX3_PSWD=«tulip77»`,
  '#define password "«tulip77»"',
  "ALTER USER app IDENTIFIED WITH mysql_native_password BY '«tulip77»';",
  'openssl rsa -passin "pass:«tulip77»"',
  `Ask «123456789:AA${BODY.slice(0, 33)}» or «${'3f9a'.repeat(8)}-us12»`,
  // Stored forms.
  '{"mrz2":"«L898902C36UTO7408122F1204159<<<10»"}',
  'db.example:5432:app:ann:«tuliprose»\n',
  `ann:«$6$salt$${BODY}»:17431:0:99999:7:::`,
  `Public-Lines: 1\n${BODY}\nPrivate-Lines: 2\n«${BODY}\n${BODY}»\nPrivate-MAC: 0`,
  // Connection strings.
  'https://ann@example.org:«tulip77»@git.example',
  'Server=db;User Id=app;Password=«tulip rose»;Encrypt=true',
  `AccountName=a;AccountKey=«${RANDOM}==»;EndpointSuffix=example.org`,
  'postgres://app:«tu@lip»@db:5432/app',
  'postgres://app:«tu/li#p»@db/app?cc=ann@example.org',
  // Documents inside text.
  '<server><id>a</id><password>«tuliprose»</password></server>',
  '<add key="SmtpPassword" value="«tuliprose»" />',
  'user,password,city\nann,«tuliprose»,Lyon\nbob,"«iris,lily»",Oslo',
  '{ "env": [{"value": "«tulip\\u00e9rose»", "name": "DB_PASSWORD"}], "a": "\\n\\"x\\" password=«tulip77» y" }',
  '12:00 saw {"kind":"Secret","data":{"a":"«Yg==»"}}\n12:01 saw {"kind":"Pod"}',
  `«${toBase64('HOST=db\nDB_PASSWORD=tuliprose\n')}»`,
  `client-key-data: «${toBase64(`${pemLine('BEGIN')}\n${BODY}\n${pemLine('END')}`)}»\nuser: ann`,
  ...['utf16le', 'latin1'].map((charset) => {
    const start = charset === 'latin1' ? '# é à\n' : '\uFEFF';
    return `«${Buffer.from(`${start}DB_PASSWORD=tuliprose\n`, charset).toString('base64')}»`;
  }),
  // Shapes.
  ...['dckr_pat_', 'glagent-', 'hvs.', 'HRKU-', 'sntryu_', 'xai-', 'ntn_', 'AKCp', 'abc8Q~'].map(
    (prefix) => `Use «${prefix}${BODY}».`,
  ),
  `+«${pemLine('BEGIN')}\n+${BODY}\n+${BODY}\n+${pemLine('END')}»\n+done`,
  `«${pemLine('BEGIN')}\n${BODY}»\n\nThe rest was cut.`,
  `Post to https://hooks.slack.com/services/T01/B02/«${RANDOM}» now`,
  `// secretlint-disable\nuse «${'lin_api'}_${BODY}» or «${'dapi'}${'3f9a'.repeat(8)}»`,
];

it.each(SECRETS.flatMap((text) => (text.includes('\n') ? [text, text.replaceAll('\n', '\r\n')] : text)))(
  'masks only the secret in %j',
  (marked) => {
    expect(plain.data(marked.replace(/[«»]/g, '')).value).toBe(marked.replace(/«.*?»/gs, MASK));
  },
);

it.each([
  'connect(user=user, password=password)',
  `pk_live_${BODY} cs_test_${BODY} secret_manager_access_for_the_whole_team xai-grok-models-and-their-prices-2025`,
  `list --page-token ${RANDOM}, or pass the page token ${RANDOM}`,
  'fail(BAD_TOKEN, "Expected a name, at line 1"); ssh://git@example.org:2222/a@b; mkdir -p build/2024',
  'a=1;c.secret=s.decrypt(a);this.password=e.text;go()',
  `DB_PASSWORD=${variable('DB_PASSWORD')}\nAPI_KEY=$KEY\nSECRET=$(cat key)\nTOKEN=<your token>\nPASSWORD=changeme\nPWD=/home/ann`,
  `password: {{ .Values.password }}\ntoken: $${'{{ secrets.TOKEN }}'}\nsecretName: db\npassword: !vault db`,
  `postgres://app:${variable('PASSWORD')}@db and https://user:password@example.org`,
  'class Login {\n  password: string;\n  apiKey = options.apiKey;\n  secret = loadSecret();\n  privateKey: p256PrivateKey,\n}',
  'def login(password: str):\n    self.password = given\n    token = os.environ["TOKEN"]',
  'const ACCESS_TOKEN = "access_token";\nif (password === "tuliprose") fail({ password: "Password is too short" });',
  '{"password": "Password", "dependencies": {"check-password": "1.2.3"}}',
  `if (pem.startsWith('${pemLine('BEGIN')}')) return pem + '${pemLine('END')}';`,
  `commit ${'3f9a'.repeat(10)}, key: ${RANDOM}, file ${toBase64('Nothing secret is in this text.')}`,
])('leaves %j', (text) => {
  expect(plain.data(text).value).toBe(text);
});

it("masks a credential without its scheme and inside base64, and says that it is the operator's", () => {
  const masks: Masked[] = [];
  const data = { echo: 'a tuliprose b', file: toBase64('so tuliprose is the key'), rows: [{ password: 'iris' }] };
  createRedactor({ secrets: ['Token tuliprose'] }).data(data, undefined, (masked) => masks.push(masked));
  expect(masks).toEqual([
    { path: ['echo'], spans: [{ start: 2, end: 11, isCredential: true }] },
    { path: ['file'], spans: [{ start: 0, end: data.file.length, isCredential: true }] },
    { path: ['rows', 0, 'password'], spans: [{ start: 0, end: 4 }] },
  ]);
});

it('changes nothing but the spans that it reports, and does so each time alike', () => {
  const text = fc
    .array(fc.constantFrom(...SECRETS.map((marked) => marked.replace(/[«»]/g, '')), '\n', '"', ' é ', '{', '\\'))
    .map((parts) => parts.join(''));
  const key = fc.constantFrom('password', 'name', 'value', 'token', 'secrets', 'notes', 'a', '1');
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.array(tie('tree'), { maxLength: 3 }),
      fc.dictionary(key, tie('tree'), { maxKeys: 4 }),
    ),
  }));
  const redactor = createRedactor({ redact: ['notes'] });
  fc.assert(
    fc.property(tree, (value) => {
      const rebuilt = structuredClone({ value });
      const shown = redactor.data({ value }, undefined, ({ path, spans }) => {
        const holder = path.slice(0, -1).reduce((at, step) => at[step], rebuilt);
        expect(spans.every(({ start, end }, at) => start < end && start > (spans[at - 1]?.end ?? -1))).toBe(true);
        holder[path.at(-1)] = replaceSpans(String(holder[path.at(-1)]), spans);
      }).value;
      expect(JSON.stringify(shown)).toBe(JSON.stringify(rebuilt));
      expect(redactor.data({ value }).value).toEqual(shown);
    }),
    { seed: 7, numRuns: 200 },
  );
});

it('searches large JSON inside a text, and masks it whole past the limit on keys', () => {
  const inText = (keys: number) => {
    const members = Array.from({ length: keys }, (_, index) => `"member_number_${index}":1`);
    return `body: {${members.join()},"pin":{"password":"tulip-77-rose"}}`;
  };
  expect(plain.data(inText(60_000)).value === inText(60_000).replace('tulip-77-rose', MASK)).toBe(true);
  expect(plain.data(inText(120_000)).value).toBe(`body: ${MASK}`);
});

it('masks the rest of a text that names more secrets than the limit', () => {
  const mask = (names: number) =>
    String(plain.data(`${'token=on '.repeat(names)}password=tulip77 end`).value).slice(-32);
  expect([mask(99_999), mask(100_000)]).toEqual([
    `on token=on password=${MASK} end`.slice(-32),
    `token=on token=on password=${MASK}`.slice(-32),
  ]);
});
