import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { call, connectStdio } from './executable.js';
import { scratchFolder } from './scratch.js';

/** A `BROWSER` that opens nothing, and notes what it was given. */
export function createOpener() {
  const folder = scratchFolder({ opener: `#!/bin/sh\necho "$@" >> "$(dirname "$0")/opened"\n` });
  const path = join(folder, 'opener');
  chmodSync(path, 0o700);
  const log = join(folder, 'opened');
  // Only whole lines count, since the shell creates the file before it writes.
  const list = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []);
  /** The address that it is given the next time. */
  let taken = 0;
  async function next() {
    await vi.waitUntil(() => list().length > taken, { timeout: 30_000 });
    return list()[taken++];
  }
  return { path, list, next };
}

/** The link in the file that an opener was given. */
export function readLink(address: string) {
  return /href="([^"]+)"/.exec(readFileSync(new URL(address), 'utf8'))[1];
}

/** A sandbox server under a client that cannot ask, with an opener of its own. */
export async function startAgent(flags: string[] = ['--sandbox'], options: Parameters<typeof connectStdio>[1] = {}) {
  const opener = createOpener();
  const env = { BROWSER: opener.path, SPECGATE_STATE_DIR: scratchFolder(), ...options.env };
  const client = await connectStdio(['serve', ...flags], { ...options, env });
  return { client, opener, stateDir: env.SPECGATE_STATE_DIR };
}

/** The arguments that post a task, with a fresh token. */
export async function previewTask(client: Parameters<typeof call>[0], description: string, rewardUsdc = 2) {
  const order = { description, rewardUsdc, durationHours: 24, source: 'user_authorized' };
  const { data } = await call(client, 'taskmarket_preview_create_task', order);
  return { ...order, confirmationToken: data.confirmationToken };
}

export async function readSpent(client: Parameters<typeof call>[0]) {
  return Number((await call(client, 'taskmarket_get_spend_status')).data.rewards.spentUsdc);
}

/** Makes the requests that the page makes, with this session key. */
export function connectPage(url: string, key: string) {
  async function ask(path: string, body?: object, headers = {}) {
    const response = await fetch(`${url}/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json', ...headers },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, data: await response.json() };
  }
  const list = async () => (await ask('approvals?tab=0123456789abcdef')).data.approvals;
  return {
    key,
    ask,
    listWaiting: async () => (await list()).filter(({ status }) => status === 'waiting'),
    answer: async (id: string, granted: boolean, note?: string) =>
      ask('answer', { store: (await ask('session')).data.stores[0], id, granted, note }),
  };
}

export async function signIn(url: string, proof: string) {
  const { data } = await connectPage(url, '').ask('session', { proof });
  if (data.error) throw new Error(data.error.message);
  return connectPage(url, data.key);
}

export async function signInByLink(link: string) {
  const [url, fragment] = link.split('#');
  const [, code, id] = fragment.split('/');
  return { page: await signIn(url, code), url, code, id };
}

const content = { 'application/json': { schema: { type: 'object', properties: { content: { type: 'string' } } } } };
const responses = { 200: { description: 'The file', content } };

/** An API that reads and writes files, as a forge does. */
export const FILES_SPEC = JSON.stringify({
  openapi: '3.0.3',
  info: { title: 'Files', version: '1' },
  paths: {
    '/files/{name}': {
      parameters: [{ name: 'name', in: 'path', required: true, schema: { type: 'string' } }],
      get: { operationId: 'readFile', responses },
      put: { operationId: 'writeFile', summary: 'Replace a file.', requestBody: { content }, responses },
    },
  },
});
