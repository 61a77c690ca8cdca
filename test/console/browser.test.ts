/** The built executable, with an opener that opens nothing, and plain requests in place of the page. */
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, vi } from 'vitest';
import { previewTask, readLink, readSpent, signInByLink, startAgent } from '../support/console.js';
import { call, runCli } from '../support/executable.js';

const CREATE = 'taskmarket_create_task';

it('opens one tab, holds the call until the yes, and keeps the key from the model', async () => {
  const { client, opener } = await startAgent();
  const progress = [];
  const order = await previewTask(client, 'Review it');
  const paying = client.callTool({ name: CREATE, arguments: order }, undefined, {
    onprogress: ({ message }) => progress.push(message),
  });
  const address = await opener.next();
  const file = fileURLToPath(address);
  expect([statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777]).toEqual([0o600, 0o700]);
  const link = readLink(address);
  const { page, code, id } = await signInByLink(link);
  expect(existsSync(dirname(file))).toBe(false);
  await expect(signInByLink(link)).rejects.toThrow('used already');

  expect(await page.listWaiting()).toMatchObject([{ id, store: 'sandbox', cost: { amount: '2', left: '3' } }]);
  expect((await page.ask(`question?store=sandbox&id=${id}`)).data).toMatchObject({
    client: 'test',
    effect: 'spend',
    request: expect.stringContaining('description: "Review it"'),
  });
  expect(await readSpent(client)).toBe(0);
  await page.answer(id, true);
  const paid = await paying;
  expect(paid.isError).toBeUndefined();
  expect(progress[0]).toContain('Waiting for a person');
  expect((await page.answer(id, true)).status).toBe(410);

  const refusing = call(client, CREATE, await previewTask(client, 'Another'));
  const [second] = await vi.waitUntil(async () => {
    const waiting = await page.listWaiting();
    return waiting.length > 0 && waiting;
  }, 30_000);
  expect(second.cost).toMatchObject({ used: '2', left: '1' });
  await page.answer(second.id, false, 'Offer 1 USDC');
  const refusal = await refusing;
  expect(refusal).toMatchObject({ code: 'APPROVAL_REQUIRED', text: expect.stringContaining('wrote: "Offer 1 USDC"') });
  expect(await readSpent(client)).toBe(2);
  expect(opener.list()).toHaveLength(1);
  for (const secret of [code, page.key])
    expect(JSON.stringify([paid, refusal, progress, client.stderr(), opener.list()])).not.toContain(secret);
});

it('opens for a client that declines, once for a flood, and lets the server end', async () => {
  const { client, opener } = await startAgent(undefined, { elicit: () => ({ action: 'decline' }) });
  const orders = await Promise.all(Array.from({ length: 18 }, (_, index) => previewTask(client, `Task ${index}`)));
  const calls = orders.map((order) => call(client, CREATE, order));
  // Only so many wait in place.
  expect((await Promise.race(calls)).text).toMatch(/^APPROVAL_REQUIRED.* tab of their browser.*specgate approve/s);
  await opener.next();
  process.kill(client.pid, 'SIGTERM');
  expect(new Set((await Promise.all(calls)).map(({ code }) => code))).toEqual(new Set(['APPROVAL_REQUIRED']));
  expect(opener.list()).toHaveLength(1);
});

it('opens for a client that offers to ask, and then fails to', async () => {
  const { client, opener } = await startAgent(undefined, { elicit: () => Promise.reject(new Error('No forms here')) });
  const paying = call(client, CREATE, await previewTask(client, 'Review it'));
  const { page, id } = await signInByLink(readLink(await opener.next()));
  await page.answer(id, true);
  expect([(await paying).isError, await readSpent(client)]).toEqual([false, 2]);
});

it.each([
  ['--no-browser', ['--no-browser'], {}],
  ['no desktop', [], { BROWSER: undefined, DISPLAY: undefined, WAYLAND_DISPLAY: undefined, SSH_CONNECTION: 'set' }],
  ['a missing opener', [], { BROWSER: '/no/such/opener' }],
])('gives the terminal command at once with %s', async (_, flags, env) => {
  const { client, opener } = await startAgent(['--sandbox', ...flags], { env });
  const { code, text } = await call(client, CREATE, await previewTask(client, 'Review it'));
  expect([code, opener.list(), await readSpent(client)]).toEqual(['APPROVAL_REQUIRED', [], 0]);
  expect(text).toMatch(/^(?!.*browser).*specgate approve/s);
});

it('prints no link into a pipe, and says why no browser opened', async () => {
  expect(await runCli(['console'])).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('no browser') });
  const failed = await runCli(['console'], { env: { BROWSER: '/no/such/opener' } });
  expect(failed).toMatchObject({ code: 2, stderr: expect.stringContaining('Check BROWSER') });
  expect(failed.stdout).not.toContain('sign-in');
});
