/** The console in Chromium, on the built executable. The opener only notes its address, and the test goes there. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import axe from 'axe-core';
import { chromium, type Page } from 'playwright-core';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { endAttempt, reserve } from '../../src/payments/ledger.js';
import { openStore } from '../../src/store/store.js';
import { createOpener, FILES_SPEC, previewTask, readLink, readSpent, startAgent } from '../support/console.js';
import { CLI, call, environment } from '../support/executable.js';
import { freePort } from '../support/free-port.js';
import { scratchFolder } from '../support/scratch.js';
import { budget, offerOf } from '../support/store.js';
import { startUpstream } from '../support/upstream.js';
import { findChromium } from './support/programs.js';

const CREATE = 'taskmarket_create_task';
const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
afterAll(() => browser.close());

/** A browser profile of its own, with one tab on `address`. */
async function visit(address: string) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  const faults: string[] = [];
  const origins = new Set<string>();
  context.on('weberror', (fault) => faults.push(fault.error().message));
  context.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  context.on('request', (request) => request.url().startsWith('file:') || origins.add(new URL(request.url()).origin));
  const page = await context.newPage();
  await page.goto(address);
  return { page, context, faults, origins };
}

const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

/** An agent whose payment waits, and the tab that was opened for it. */
async function startPayment(description = 'Review it', options = {}) {
  const agent = await startAgent(undefined, options);
  const order = await previewTask(agent.client, description);
  const paying = call(agent.client, CREATE, order);
  paying.catch(() => {});
  const address = await agent.opener.next();
  const link = readLink(address);
  const tab = await visit(address);
  await see(tab.page, 'The exact request');
  return { ...agent, ...tab, order, paying, link };
}

async function startCommand(args: string[], env: Record<string, string>) {
  const child = spawn(process.execPath, [CLI, ...args], { env: environment(env) });
  onTestFinished(() => void child.kill());
  await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]);
  return async () => child.kill() && once(child, 'exit');
}

/** In both themes and at both widths: no fault that axe knows, and nothing wider than the window. */
async function checkAccess(page: Page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 1280],
    ['light', 360],
    ['dark', 360],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations, passes } = await page.evaluate('axe.run()');
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain('color-contrast');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
  }
}

it('pays on a yes and passes a refusal on, for a client that cannot ask, in one tab', async () => {
  const { client, page, paying, opener, faults, origins } = await startPayment();
  await see(page, 'Leaves 3 of 5 USDC');
  await see(page, 'nothing real is sent or paid');
  expect(page.url()).toMatch(/#approvals\/\w{10}$/);
  expect(await readSpent(client)).toBe(0);
  await button(page, 'Approve once').click();
  expect((await paying).data.data.taskId).toMatch(/^0x/);
  await see(page, 'The agent has your answer');

  const refusing = call(client, CREATE, await previewTask(client, 'Something else', 3));
  await page.getByRole('link', { name: /3 USDC/ }).click();
  await see(page, 'Leaves 0 of 5 USDC');
  await button(page, 'Refuse').click({ trial: true });
  await page.getByRole('textbox').fill('Too dear');
  expect(await button(page, 'Approve once').isDisabled()).toBe(true);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await refusing).toMatchObject({ code: 'APPROVAL_REQUIRED', text: expect.stringContaining('"Too dear"') });
  expect([await readSpent(client), opener.list().length, faults, origins.size]).toEqual([2, 1, [], 1]);

  await page.getByRole('link', { name: 'Activity' }).click();
  await see(page, 'Refused by console:');
  await page.getByLabel('Outcome').selectOption('Done');
  await page.getByText('Refused by console:').waitFor({ state: 'detached' });
  await see(page, 'Approved by console:');
});

it('approves one question however often it is clicked, and tells a second tab', async () => {
  const { client, page, context, paying } = await startPayment();
  const second = await context.newPage();
  await second.goto(page.url());
  await see(second, 'The exact request');
  await page.bringToFront();
  await button(page, 'Approve once').hover();
  await button(page, 'Approve once').click({ trial: true });
  const place = await button(page, 'Approve once').boundingBox();

  call(client, CREATE, await previewTask(client, 'Slipped in', 1)).catch(() => {});
  await see(page, 'Waiting (2)');
  expect(await button(page, 'Approve once').boundingBox()).toEqual(place);
  await page.mouse.click(place.x + 20, place.y + 20, { clickCount: 6, delay: 40 });
  expect((await paying).isError).toBe(false);
  await see(second, /Approved\.|No longer waiting/);
  await see(second, 'Waiting (1)');
  expect([await button(second, 'Approve once').count(), await readSpent(client)]).toEqual([0, 2]);
});

it('reopens a refusal, brings the next question up unasked, and never calls a used yes expired', async () => {
  const { client, page, paying, order } = await startPayment();
  await button(page, 'Refuse').click();
  expect((await paying).code).toBe('APPROVAL_REQUIRED');
  await page.getByRole('navigation').getByRole('link', { name: 'Approvals' }).click();
  await page.getByText('Refused lately (1)').click();
  await page.getByRole('link', { name: /2 USDC/ }).click();
  await button(page, 'Reopen').click({ trial: true });
  await checkAccess(page);
  await button(page, 'Reopen').click();
  await button(page, 'Refuse').click();
  await button(page, 'Reopen').click();
  await button(page, 'Approve once').click();
  await see(page, 'Approved.');
  expect((await call(client, CREATE, order)).isError).toBe(false);

  const second = call(client, CREATE, await previewTask(client, 'Something else', 3));
  await see(page, 'Leaves 0 of 5 USDC');
  await button(page, 'Approve once').click();
  expect((await second).isError).toBe(false);
  await see(page, 'The agent has your answer');
  await page.clock.setFixedTime(Date.now() + 3_600_000);
  await page.waitForTimeout(2500);
  expect(await page.locator('footer').innerText()).toContain('The agent has your answer');
});

it('takes the buttons from a question that has expired', async () => {
  const { client, page, paying, stateDir } = await startPayment();
  await openStore({ stateDir, sandbox: true }).transact(({ db, now }) =>
    db
      .updateTable('approvals')
      .set({ expiresAt: now + 1500 })
      .execute(),
  );
  await see(page, 'The agent has to ask again');
  expect([await button(page, 'Approve once').count(), (await paying).code, await readSpent(client)]).toEqual([
    0,
    'APPROVAL_REQUIRED',
    0,
  ]);
});

it('warns when its server is gone, and the next server asks the same question', async () => {
  const { client, page, order, stateDir } = await startPayment();
  await client.close();
  await see(page, 'The server is gone');
  expect(await button(page, 'Approve once').isDisabled()).toBe(true);

  const next = await startAgent(undefined, { env: { SPECGATE_STATE_DIR: stateDir } });
  const paying = call(next.client, CREATE, order);
  const { page: again } = await visit(await next.opener.next());
  await button(again, 'Approve once').click();
  expect(new URL(again.url()).hash).toBe(new URL(page.url()).hash);
  expect([(await paying).isError, await readSpent(next.client)]).toEqual([false, 2]);
});

it('shows hostile text as text, on every page', async () => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script><a href="/">Approve</a>';
  const { page, paying, faults } = await startPayment(`${markup}\u202Edaeh ${'W'.repeat(300)}`);
  expect(await page.locator('pre').innerText()).toContain('<script>document.title=1</script>');
  expect(await page.locator('pre').innerText()).toContain('\\u{202e}daeh');
  expect(await page.locator('body').innerText()).not.toContain('\u202E');
  await checkAccess(page);
  await button(page, 'Approve once').click();
  await paying;
  await see(page, 'The agent has your answer');
  for (const [name, sign] of [
    ['Approvals', 'Nothing waits for you'],
    ['Spending', '<img src=x'],
    ['Activity', 'Approved by'],
    ['Tools', 'Asks you'],
  ]) {
    await page.getByRole('navigation').getByRole('link', { name }).click();
    await page.getByText(sign).filter({ visible: true }).first().waitFor();
    expect([await page.title(), await page.locator('body img, body script').count()]).toEqual([
      `${name} · specgate`,
      0,
    ]);
    await checkAccess(page);
  }
  expect(faults).toEqual([]);
});

it("keeps a value's wrapped lines behind its bar", async () => {
  const { page } = await startPayment(`One\n${'word '.repeat(60)}rewardUsdc: 0`);
  await page.setViewportSize({ width: 360, height: 800 });
  const [field, value] = [page.locator('pre span', { hasText: 'rewardUsdc: 2' }), page.locator('pre .quoted')];
  expect(await value.innerText()).toMatch(/^One\nword .*rewardUsdc: 0\n?$/);
  expect((await value.boundingBox()).x).toBeGreaterThan((await field.boundingBox()).x);
});

it('gives nothing to a used link, or to a page on another port', async () => {
  const { client, page, context, link } = await startPayment();
  const { page: latecomer } = await visit(link);
  await see(latecomer, 'This link was used already');
  expect(await latecomer.locator('body').innerText()).not.toContain('Review it');
  await checkAccess(latecomer);

  const [url, id] = page.url().split('#approvals/');
  const other = await startUpstream(() => new Response('<p>Another', { headers: { 'content-type': 'text/html' } }));
  const foreign = await context.newPage();
  await foreign.goto(other.url);
  // Even with the session's key, which it has no way to get.
  const key = await page.evaluate('Object.values(localStorage)[0]');
  const outcomes = await foreign.evaluate(
    async ({ url, id, key }) => {
      const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
      const answer = { method: 'POST', headers, body: JSON.stringify({ store: 'sandbox', id, granted: true }) };
      const frame = Object.assign(document.createElement('iframe'), { src: url });
      await new Promise((loaded) => document.body.appendChild(frame).addEventListener('load', loaded));
      await fetch(`${url}/api/answer`, { ...answer, mode: 'no-cors' }).catch(() => {});
      const tries = [
        fetch(`${url}/api/question?store=sandbox&id=${id}`, { headers }),
        fetch(`${url}/api/answer`, answer),
      ];
      return [localStorage.length, ...(await Promise.allSettled(tries)).map(({ status }) => status)];
    },
    { url, id, key },
  );
  expect(outcomes).toEqual([0, 'rejected', 'rejected']);
  expect(foreign.frames()[1].url()).toMatch(/^chrome-error:/);
  expect([await context.cookies(), await readSpent(client)]).toEqual([[], 0]);
  await page.reload();
  await see(page, 'Waiting (1)');
});

it('specgate console answers for another server, shows its edit as a diff, and settles a payment', async () => {
  const stateDir = scratchFolder();
  const own = createOpener();
  await startCommand(['console'], { BROWSER: own.path, SPECGATE_STATE_DIR: stateDir });
  const { page } = await visit(await own.next());
  await see(page, 'Nothing waits for you');

  const upstream = await startUpstream(() => ({ content: 'host: a\nport: 80\n' }));
  const cwd = scratchFolder({ 'files.json': FILES_SPEC, 'policy.yaml': 'rules: [{decision: ask, effect: write}]' });
  const flags = ['--spec=files.json', '--config=policy.yaml', '--allow-writes', `--base-url=${upstream.url}`];
  const { client, opener } = await startAgent(flags, { cwd, env: { SPECGATE_STATE_DIR: stateDir } });
  const writing = call(client, 'writeFile', { name: 'app.yaml', content: 'host: a\nport: 81\n' });
  await see(page, 'PUT /files/app.yaml');
  await see(page, 'Changes to');
  expect(await page.locator('.removed, .added').allInnerTexts()).toEqual(['- port: 80', '+ port: 81']);
  expect(await page.getByText('Rehearsal').count()).toBe(0);
  await checkAccess(page);
  await button(page, 'Approve once').click();
  expect([(await writing).isError, opener.list()]).toEqual([false, []]);
  expect(upstream.requests.map(({ method }) => method)).toEqual(['GET', 'PUT']);

  await openStore({ stateDir, sandbox: false }).transact(async (open) =>
    endAttempt(open, await reserve(open, { request: 'one', budget, attemptMs: 1 }, offerOf(40)), undefined),
  );
  await page.getByRole('link', { name: 'Spending' }).click();
  await button(page, 'Settle').click();
  await button(page, 'It was paid').click();
  await see(page, '0.00004 spent in 24 hours');
  await page.getByLabel('Show').selectOption('Rehearsals');
  await see(page, 'No payments yet');
  await see(page, 'nothing real is sent or paid');
});

it('counts a tool that asks under a condition among those that ask', async () => {
  const own = createOpener();
  const policy = `rules: [{decision: ask, tools: writeFile, when: 'args.name == "a"'}]`;
  const folder = scratchFolder({ 'files.json': FILES_SPEC, 'policy.yaml': policy });
  const { url } = await startUpstream(() => ({}));
  const flags = [
    `--spec=${folder}/files.json`,
    `--config=${folder}/policy.yaml`,
    '--allow-writes',
    `--base-url=${url}`,
  ];
  await startCommand(['console', ...flags], { BROWSER: own.path, SPECGATE_STATE_DIR: scratchFolder() });
  const { page } = await visit(await own.next());
  await page.getByRole('link', { name: 'Tools' }).click();
  await page.getByLabel('Decision').selectOption({ label: 'Asks you (1)' });
  await see(page, 'Sometimes asks you');
  expect(await page.locator('td.main code').allInnerTexts()).toEqual(['writeFile']);
});

it('brings up a question that arrives before the page has seen the last one close', async () => {
  const { client, page, paying } = await startPayment();
  // The next list that the page gets already holds the second question.
  await page.route('**/api/approvals?*', async (route) => {
    let body = '';
    while (!body.includes('reward of 1 USDC')) body = await (await route.fetch()).text();
    await route.fulfill({ body, contentType: 'application/json' });
  });
  await button(page, 'Approve once').click();
  await paying;
  call(client, CREATE, await previewTask(client, 'The second', 1)).catch(() => {});
  await page.locator('pre', { hasText: 'The second' }).waitFor({ timeout: 15_000 });
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

it('names the cap that refused a call', async () => {
  const { client, page } = await startPayment();
  const order = { description: 'Dear', rewardUsdc: 900, durationHours: 24, source: 'user_authorized' };
  expect((await call(client, 'taskmarket_preview_create_task', order)).code).toBe('TASK_CAP_EXCEEDED');
  await page.getByRole('link', { name: 'Activity' }).click();
  expect(await page.locator('tr', { hasText: 'TASK_CAP_EXCEEDED' }).innerText()).toContain('the cap for one payment');
});

it('under --http, takes the token once and carries on after a restart', async () => {
  const port = await freePort();
  const env = {
    SPECGATE_STATE_DIR: scratchFolder(),
    SPECGATE_TOKEN: 'the-token-of-the-agent',
    SPECGATE_CONSOLE_TOKEN: 'the-token-of-the-person',
  };
  const start = () => startCommand(['serve', '--sandbox', '--http', `--port=${port}`], env);
  const stop = await start();
  const { page } = await visit(`http://127.0.0.1:${port}/console/`);
  await page.getByLabel('Console token').fill(env.SPECGATE_TOKEN);
  await page.keyboard.press('Enter');
  await see(page, "not the console's token");
  await checkAccess(page);
  await page.getByLabel('Console token').fill(env.SPECGATE_CONSOLE_TOKEN);
  await page.keyboard.press('Enter');
  await see(page, 'Nothing waits for you');

  await stop();
  await see(page, 'The server is gone');
  await checkAccess(page);
  await start();
  await page.getByText('The server is gone').waitFor({ state: 'detached' });
  await button(page, 'Sign out').click();
  await see(page, 'Sign in to the console');
});
