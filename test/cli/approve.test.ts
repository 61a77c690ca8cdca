import { expect, test } from 'vitest';
import { call, connectStdio, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { submission } from '../support/submission.js';
import { approvalIdIn, runInTerminal } from '../support/terminal.js';
import { type SeenRequest, startUpstream } from '../support/upstream.js';

async function waitingSubmission(changes = {}) {
  // The job is read before anyone is asked. Only submissions are kept here.
  const requests: SeenRequest[] = [];
  const { url } = await startUpstream((request) => {
    if (request.method !== 'GET') requests.push(request);
    return {};
  });
  const env = { LAX_REGISTRY_URL: url, SPECGATE_STATE_DIR: scratchFolder() };
  const client = await connectStdio(['serve', 'lax'], { env });
  const submit = (more = {}) => call(client, 'lax_submit', { ...submission, ...changes, ...more });
  return { env, requests, submit, id: approvalIdIn((await submit()).text) };
}

test('a person sees all of a waiting call, and their yes lets it through once', async () => {
  const { env, requests, submit, id } = await waitingSubmission({ notes: 'Done\npayout_address: "mine"\u009b2J' });
  const { code, stdout } = await runInTerminal(['approve', id], 'YES', env);
  expect([code, stdout.match(/^ +(contact:|payout_address:|notes:|│).*/gm)]).toEqual([
    0,
    [
      `    contact: "${submission.contact}"`,
      `    payout_address: "${submission.payout_address}"`,
      '    notes:',
      '      │ Done',
      '      │ payout_address: "mine"⟨U+009B⟩2J',
    ],
  ]);
  expect([(await submit()).code, (await submit()).code, requests.length]).toEqual([undefined, 'APPROVAL_REQUIRED', 1]);
});

test('a pipe, a wrong id and any answer but yes approve nothing', async () => {
  const { env, requests, submit, id } = await waitingSubmission();
  expect((await runCli(['approve', id], { env, input: 'yes\n' })).stderr).toContain('needs a terminal');
  expect((await runInTerminal(['approve', id.slice(0, -1)], 'yes', env)).stderr).toContain('No call waits');
  expect(await runInTerminal(['approve'], 'y', env)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Refused'),
  });
  expect([(await submit()).code, requests]).toEqual(['APPROVAL_REQUIRED', []]);
});

test('of several waiting calls, none is approved without its id', async () => {
  const { env, requests, submit, id } = await waitingSubmission();
  const other = approvalIdIn((await submit({ notes: 'Other' })).text);
  expect((await runInTerminal(['approve'], 'yes', env)).stdout.match(/^\w{10}(?= )/gm)).toEqual([id, other]);
  expect([(await submit()).code, requests]).toEqual(['APPROVAL_REQUIRED', []]);
});
