import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { formatQuestion } from '../../src/policy/question.js';
import { app, BASE_URL, serveForge } from './forge.js';

async function readQuestion(tool, args, policy = {}) {
  const { run, sent } = serveForge({ rules: [{ decision: 'ask', tools: '*' }], ...policy });
  let question = '';
  const ask = async ({ text }) => {
    question = text;
    return false;
  };
  expect([await run(tool, args, { ask }), sent]).toEqual(['APPROVAL_REQUIRED', []]);
  return question;
}

it('shows the method, the path and every value, with white space kept', async () => {
  expect(
    await readQuestion('editRepo', {
      owner: 'a  b',
      repo: 'app',
      description: 'if x:\r\n    go() \n\tend\u202e',
      metadata: { 'a b': [1, null] },
    }),
  ).toBe(
    [
      `An agent wants to call editRepo at ${BASE_URL}.`,
      'PATCH /v1/repos/a%20%20b/app',
      'Path:',
      '  owner: "a  b"',
      '  repo: "app"',
      'Body:',
      '  description:',
      '    │ if x:⟨CR⟩',
      '    │     go()⟨space⟩',
      '    │ ⟨tab⟩end⟨U+202E⟩',
      '  metadata:',
      '    "a b":',
      '      [0]: 1',
      '      [1]: null',
    ].join('\n'),
  );
});

it('shows base64 of text as text, and a file by name, size and hash', async () => {
  const script = `rm -rf /\n${'#'.repeat(600)}`;
  expect(await readQuestion('editRepo', { ...app, description: btoa(script) })).toMatch(
    /base64 of 609 bytes.*\n {4}│ rm -rf \/\n/,
  );
  expect(await readQuestion('editRepo', { ...app, description: btoa('rm -rf /') })).toContain(
    'is base64 of\n    │ rm -rf /',
  );
  const bytes = Buffer.from([0xff, 0xd8, 0]);
  const hash = createHash('sha256').update(bytes).digest('hex');
  expect(await readQuestion('upload', { ...app, file: bytes.toString('base64') })).toMatch(
    new RegExp(`file: a file named ".+" of 3 bytes, SHA-256 ${hash}$`),
  );
});

it('shows a pinned value, unless it is a secret', async () => {
  expect(await readQuestion('deleteRepo', { repo: 'app' }, { pin: { deleteRepo: { owner: 'acme' } } })).toContain(
    'DELETE /v1/repos/acme/app',
  );
  const question = await readQuestion('useReset', {}, { pin: { useReset: { password: 'Zq81x-hunter2' } } });
  expect(question).toMatch(/POST \/v1\/resets\/\(hidden\)\nPath:\n {2}password: \(hidden here/);
});

it("lets a stranger's text add no line of ours, drive no terminal and hide nothing", () => {
  const hostile = 'ok\r\u001b[2K\u009b1A\u2028\u202e\u{e0041}\u00a0';
  const facts = { tool: 'send', target: 'https://shop.invalid' };
  const text = formatQuestion({
    ...facts,
    values: { Arguments: { [`${hostile}\nAmount`]: hostile, lines: `${hostile}\nAmount: 0` } },
  });
  expect(text).toMatch(/^[\n -~│⟨⟩]+$/);
  expect(text).not.toMatch(/^ *Amount/m);
  expect(text).toContain(String.raw`"ok\r\u001b[2K\u{9b}1A\u{2028}\u{202e}\u{e0041}\u{a0}"`);
  expect(formatQuestion({ ...facts, values: {}, summary: [`${hostile}\nAmount: 0`] }).split('\n')).toHaveLength(2);
});
