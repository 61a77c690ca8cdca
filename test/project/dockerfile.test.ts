import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { listen, spawnHttp, startBoard, TOKEN } from '../mcp/support.js';
import { environment } from '../support/executable.js';

const ROOT = join(import.meta.dirname, '../..');
const dockerfile = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').replace(/\\\r?\n/g, '');
const argvOf = (instruction: string) => JSON.parse(new RegExp(`^${instruction} .*?(\\[.*)`, 'm').exec(dockerfile)[1]);

function checkHealth(url: string, env = {}) {
  const options = { cwd: ROOT, env: environment({ ...env, PORT: new URL(url).port }) };
  return promisify(execFile)(process.execPath, argvOf('HEALTHCHECK').slice(1), options).then(
    () => 'healthy',
    () => 'unhealthy',
  );
}

it.each([{}, { SPECGATE_TOKEN: TOKEN }])("finds the image's own command healthy, with %j", async (token) => {
  const { env } = await startBoard();
  const { url } = await spawnHttp(argvOf('CMD'), { ...env, ...token, CERASE_AGENT_ID: undefined });
  expect(await checkHealth(url, token)).toBe('healthy');
});

it('finds a server that lists no tools unhealthy', async () => {
  expect(await checkHealth((await listen()).url)).toBe('unhealthy');
});
