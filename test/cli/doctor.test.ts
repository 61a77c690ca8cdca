import { expect, it } from 'vitest';
import { document, operation, specFile } from '../overlays/spec/serve-spec.js';
import { runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startStandIns } from '../support/stand-ins.js';
import { startUpstream } from '../support/upstream.js';

it('shows each setting with its source, hides secrets, and sends only reads', async () => {
  const { env, requests } = await startStandIns();
  const cwd = scratchFolder({ 'policy.yaml': 'retries: 2\npin: {lax_submit: {contact: ann@example.org}}' });
  const { code, stdout } = await runCli(['doctor', '--read-only', '--config', 'policy.yaml'], { env, cwd });
  for (const line of [
    /^readOnly +--read-only +true$/m,
    /^retries +\S*policy\.yaml:1 +2$/m,
    /^timeoutMs +default +15000$/m,
    /^cerase\.secret +CERASE_INTERNAL_SECRET +\(set\)$/m,
    /^ok +policy file/m,
  ]) {
    expect(stdout).toMatch(line);
  }
  expect(stdout).not.toMatch(/stand-in-|ann@/);
  expect([code, requests.map(({ method }) => method)]).toEqual([0, ['GET', 'GET', 'GET']]);
});

it('checks the CLI, the wallet, the terms and the ledger', async () => {
  const { code, stdout } = await runCli(['doctor', 'taskmarket', '--sandbox']);
  expect([code, stdout.match(/(?<=^ok +taskmarket )\w+/gm)]).toEqual([0, ['API', 'CLI', 'wallet', 'legal', 'ledger']]);
});

it('gives the cure for each failure, and exits with 1', async () => {
  const { url } = await startUpstream(({ headers, url: path }) =>
    Response.json({ error: `Bad ${headers.authorization} for ${path}` }, { status: 401 }),
  );
  const cwd = scratchFolder({ 'a-file': '' });
  const board = { CERASE_CONTROL_PLANE_URL: url, CERASE_INTERNAL_SECRET: 'Qz7w-bearer', CERASE_AGENT_ID: 'Qz7w-agent' };
  const env = { ...board, TASKMARKET_CLI: 'no-such-program', SPECGATE_STATE_DIR: 'a-file' };
  const { code, stdout } = await runCli(['doctor'], { env, cwd });
  expect(stdout).toMatch(/^FAILED +lax registry .*check the base URL/m);
  expect(stdout).toMatch(/^FAILED +taskmarket CLI .*npm install.*\nFAILED +taskmarket wallet +as above/m);
  expect(stdout).toMatch(/^FAILED +taskmarket ledger .*make that folder writable/m);
  expect(stdout).toMatch(/^FAILED +cerase board .*Bad Bearer \[REDACTED\].*CERASE_INTERNAL_SECRET/m);
  expect([code, stdout]).toEqual([1, expect.not.stringContaining('Qz7w')]);
});

it.each([
  [['--config', 'policy.yaml'], /policy\.yaml:1: .*Did you mean "readOnly"/],
  [['lax', '--base-url', 'http://ann:Qz7w@127.0.0.1:1/?k=Qz7w'], /lax: /],
])('exits with 2 when the server would not start with %j', async (args, cause) => {
  const { code, stdout, stderr } = await runCli(['doctor', ...args], {
    cwd: scratchFolder({ 'policy.yaml': 'readonyl: true' }),
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(cause)]);
  expect(stdout + stderr).not.toContain('Qz7w');
});

it.each([
  ['get', /^ok .* answers list/m, ['GET']],
  ['post', /^skipped/m, []],
])("tries a spec's %s only if it is a read", async (method, line, sent) => {
  const { url, requests } = await startUpstream();
  const paths = { '/pets': { [method]: { operationId: 'list', responses: { 200: { description: 'Pets' } } } } };
  const cwd = scratchFolder({
    'api.json': JSON.stringify({ openapi: '3.1.0', info: { title: 'Pets', version: '1' }, paths }),
  });
  const { code, stdout } = await runCli(['doctor', '--spec', 'api.json', '--base-url', url, '--allow-writes'], { cwd });
  expect([code, stdout, requests.map((request) => request.method)]).toEqual([0, expect.stringMatching(line), sent]);
});

it.each([
  [{}, /^skipped/m, []],
  [{ '/health': { get: operation('health') } }, /^ok .* answers health/m, ['/health']],
])('tries only a plainly harmless read, given %j', async (more, line, sent) => {
  const { url, requests } = await startUpstream();
  const doubtful = { '/logout': undefined, '/r': 'resetPassword', '/f': 'frobnicate', '/token/refresh': 'getToken' };
  const paths = Object.fromEntries(Object.entries(doubtful).map(([path, id]) => [path, { get: operation(id) }]));
  const file = specFile(document({ ...paths, ...more }));
  const { code, stdout } = await runCli(['doctor', '--spec', file, '--base-url', url]);
  expect([code, stdout, requests.map((request) => request.url)]).toEqual([0, expect.stringMatching(line), sent]);
});

it("shows which of a spec's credentials are set, and no value", async () => {
  const { url } = await startUpstream();
  const bearer = { type: 'http', scheme: 'bearer' };
  const paths = { '/pets': { get: operation('list', { security: [{ one: [] }, { 'the-other': [] }] }) } };
  const file = specFile(document(paths, { components: { securitySchemes: { one: bearer, 'the-other': bearer } } }));
  const { stdout } = await runCli(['doctor', '--spec', file, '--base-url', url], {
    env: { SPECGATE_AUTH_ONE: 'Qz7w' },
  });
  expect(stdout).toMatch(/SPECGATE_AUTH_ONE +\(set\)\n.*SPECGATE_AUTH_THE_OTHER +\(not set\)$/m);
  expect(stdout).not.toContain('Qz7w');
});

it.each(['lax', 'taskmarket', 'cerase'])('fails another service that answers in place of %s', async (name) => {
  const { url } = await startUpstream(() => ({ id: 1 }));
  const env = { CERASE_AGENT_ID: 'Qz7w-agent' };
  const { code, stdout } = await runCli(['doctor', name, '--read-only', '--base-url', url], { env });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^FAILED .*may be another service/m)]);
});
