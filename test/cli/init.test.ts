import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { example, listCommands } from '../docs/guide.js';
import { body, document, object, operation, ref, text } from '../overlays/spec/serve-spec.js';
import { runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

it("serves the guide's spec", async () => {
  const cwd = scratchFolder({ 'shop.yaml': example('shop.yaml') });
  const { url, requests } = await startUpstream();
  for (const args of listCommands('spec')) {
    const { code } = await runCli([...args, '--base-url', url], { cwd, env: { SPECGATE_AUTH_TOKEN: 'shop-token' } });
    expect(code).toBe(0);
  }
  expect(requests).toMatchObject([{ url: '/orders/7', headers: { authorization: 'Bearer shop-token' } }]);
});

describe('init', () => {
  it("copies a spec's files, leaves out a broken operation, and keeps its text from becoming code", async () => {
    const summary = 'Add\u2028evil(); \n evil(); */ " + evil()';
    const spec = document({
      '/pets': { post: operation('add-pet', { summary, ...body({ $ref: './parts/pet.json' }) }) },
      '/broken': { post: operation('broken', body(ref('Missing'))) },
    });
    const cwd = scratchFolder({
      'apis.yaml': JSON.stringify(spec),
      'parts/pet.json': JSON.stringify(object({ name: text })),
    });
    const { code, stdout, stderr } = await runCli(['init', '--spec', 'apis.yaml', 'My Pets'], { cwd });
    expect([code, stdout, stderr]).toEqual([
      0,
      expect.stringContaining('--base-url'),
      expect.stringMatching(/broken.*apis\.yaml/s),
    ]);
    expect(readFileSync(join(cwd, 'My Pets/openapi/apis.yaml'), 'utf8')).toMatch(/^# Skipped broken /m);
    expect(existsSync(join(cwd, 'My Pets/openapi/spec/parts/pet.json'))).toBe(true);
    expect(existsSync(join(cwd, 'My Pets/generated/my-pets/client.ts'))).toBe(true);
    const lines = readFileSync(join(cwd, 'My Pets/src/overlay.ts'), 'utf8').split(/[\n\u2028]/);
    expect(lines.filter((line) => line.includes('evil'))).toEqual([expect.stringMatching(/^ *\/\/ /)]);
  });

  it.each([
    ['a folder that is not empty', ['--spec', 'shop.yaml', 'taken'], /not empty/],
    ['a file that is no spec', ['--spec', 'taken/notes.txt', 'new'], /not an OpenAPI document/],
    ['a missing folder name', ['--spec', 'shop.yaml'], /specgate init --spec/],
  ])('refuses %s, and changes nothing', async (_, args, cause) => {
    const cwd = scratchFolder({ 'shop.yaml': example('shop.yaml'), 'taken/notes.txt': 'Mine' });
    expect(await runCli(['init', ...args], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
    expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(['shop.yaml', 'taken', join('taken', 'notes.txt')]);
  });
});
