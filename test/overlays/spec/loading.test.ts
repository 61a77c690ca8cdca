import {
  chmodSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { call, runCli } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { startUpstream } from '../../support/upstream.js';
import { body, document, object, operation, serveSpec, text } from './serve-spec.js';

const referringTo = ($ref: string) =>
  stringify(document({ '/ping': { get: operation('ping') }, '/pets': { post: operation('add', body({ $ref })) } }));
const PET = stringify(object({ name: text, friend: { $ref: './pet.yaml' } }));

async function listing(file: string, { flags = [], env = {} } = {}) {
  const output = await runCli(
    ['tools', '--spec', file, '--allow-writes', '--base-url', 'http://127.0.0.1:1', ...flags],
    { env },
  );
  const { tools = [] } = JSON.parse(output.stdout || '{}');
  return { ...output, petFields: Object.keys(tools.find(({ name }) => name === 'add')?.inputSchema.properties ?? {}) };
}

describe('formats', () => {
  it('takes Swagger 2.0', async () => {
    const parameters = [
      { in: 'query', name: 'tags', type: 'array', items: text, collectionFormat: 'csv' },
      { in: 'formData', name: 'name', type: 'string' },
    ];
    const post = operation('add', { parameters, consumes: ['application/x-www-form-urlencoded'] });
    const { client, requests } = await serveSpec({
      ...document({ '/pets': { post } }),
      openapi: undefined,
      swagger: '2.0',
    });
    await call(client, 'add', { tags: ['a', 'b'], name: 'Rex' });
    expect(requests).toMatchObject([{ url: '/pets?tags=a,b', body: 'name=Rex' }]);
  });

  it('takes 3.1 as YAML with a byte order mark and CRLF, from `call`', async () => {
    const post = operation('add', body(object({ name: { type: ['string', 'null'] } })));
    const yaml = stringify(document({ '/pets': { post } }, { openapi: '3.1.0' }));
    const cwd = scratchFolder({ 'API.YML': `\uFEFF${yaml.replaceAll('\n', '\r\n')}` });
    const { url, requests } = await startUpstream(() => ({ id: 1 }));
    const { stdout } = await runCli(
      ['call', 'add', '{"name":null}', '--spec', 'API.YML', '--allow-writes', '--base-url', url],
      { cwd },
    );
    expect(JSON.parse(stdout)).toMatchObject({ id: 1 });
    expect(requests[0].body).toBe('{"name":null}');
  });

  it.each([
    ['missing.yaml', /missing\.yaml/],
    ['page.html', /page\.html.*HTML/],
    ['empty.json', /no operation/i],
    ['huge.json', /64 MiB/],
  ])('refuses %s, naming the cause', async (name, cause) => {
    const folder = scratchFolder({
      'page.html': '<html></html>',
      'empty.json': JSON.stringify(document({})),
      'huge.json': '',
    });
    truncateSync(join(folder, 'huge.json'), 65 * 2 ** 20);
    expect(await listing(join(folder, name))).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  });

  it('says that a URL must be downloaded first', async () => {
    const { url, requests } = await startUpstream();
    expect(await listing(`${url}/api.json`)).toMatchObject({ code: 2, stderr: expect.stringContaining('Download') });
    expect(requests).toEqual([]);
  });
});

describe('references', () => {
  const allowed = { flags: ['--allow-external-refs'] };
  const refused = { petFields: [], stderr: expect.stringContaining('--allow-external-refs') };

  it("leave the spec's folder only with the flag, whatever is cached", async () => {
    const file = join(scratchFolder({ 'api/api.yaml': referringTo('../pet.yaml'), 'pet.yaml': PET }), 'api/api.yaml');
    expect((await listing(file, allowed)).petFields).toEqual(['name', 'friend']);
    expect(await listing(file)).toMatchObject(refused);
  });

  it.skipIf(process.platform === 'win32')('do not leave it through a link', async () => {
    const folder = scratchFolder({ 'api/api.yaml': referringTo('./pet.yaml'), 'pet.yaml': PET });
    symlinkSync(join(folder, 'pet.yaml'), join(folder, 'api/pet.yaml'));
    expect(await listing(join(folder, 'api/api.yaml'))).toMatchObject(refused);
  });

  it('reach the network only with the flag, and are then read at every start', async () => {
    const fields = ['name', 'age'];
    const { url, requests } = await startUpstream(() => object({ [fields.shift()]: text }));
    const file = join(scratchFolder({ 'api.yaml': referringTo(`${url}/pet.json`) }), 'api.yaml');
    expect(await listing(file)).toMatchObject(refused);
    expect(requests).toEqual([]);
    expect((await listing(file, allowed)).petFields).toEqual(['name']);
    expect((await listing(file, allowed)).petFields).toEqual(['age']);
  });
});

describe('the cache', () => {
  /** A spec in two files, with a home of its own, and a count of the times that the compiler has started. */
  function project(files = { 'pet.yaml': PET }) {
    const folder = scratchFolder({
      'api.yaml': referringTo('./pet.yaml'),
      ...files,
      starts: '',
      'count.cjs': `if (process.send) require('fs').appendFileSync(require('path').join(__dirname, 'starts'), '.');`,
    });
    const home = scratchFolder();
    const env = {
      HOME: home,
      LOCALAPPDATA: home,
      NODE_OPTIONS: `--require ${JSON.stringify(join(folder, 'count.cjs'))}`,
    };
    return {
      home,
      pathOf: (name) => join(folder, name),
      write: (name, content) => writeFileSync(join(folder, name), content),
      start: async () => (await listing(join(folder, 'api.yaml'), { env })).petFields,
      compilations: () => readFileSync(join(folder, 'starts')).length,
      entry: () =>
        readdirSync(home, { recursive: true })
          .map((name) => join(home, name))
          .find((path) => basename(dirname(path)) === 'specs'),
    };
  }

  it('spares the compiler until the content of any file changes', async () => {
    const { start, write, compilations } = project();
    await start();
    write('pet.yaml', PET);
    expect([await start(), compilations()]).toEqual([['name', 'friend'], 1]);
    write('pet.yaml', PET.replace('name', 'nick'));
    expect([await start(), compilations()]).toEqual([['nick', 'friend'], 2]);
    write('api.yaml', referringTo('./pet.yaml').replace('add', 'put'));
    expect(await start()).toEqual([]);
  });

  it('notices a change in a large file, though its size and modification time stay', async () => {
    const padded = (pet) => `${pet}# ${'x'.repeat(2 ** 20)}\n`;
    const { start, write, pathOf } = project({ 'pet.yaml': padded(PET) });
    utimesSync(pathOf('pet.yaml'), 1, 1);
    // Only the digest of a file that has been at rest is kept.
    await setTimeout(2000);
    await start();
    write('pet.yaml', padded(PET.replace('name', 'nick')));
    utimesSync(pathOf('pet.yaml'), 1, 1);
    await setTimeout(2000);
    expect(await start()).toEqual(['nick', 'friend']);
  });

  it('notices a file that was missing', async () => {
    const { start, write } = project({});
    expect(await start()).toEqual([]);
    write('pet.yaml', PET);
    expect(await start()).toEqual(['name', 'friend']);
  });

  it('replaces a damaged entry', async () => {
    const { start, entry, compilations } = project();
    await start();
    writeFileSync(entry(), readFileSync(entry(), 'utf8').replaceAll('friend', 'fiends'));
    expect([await start(), await start(), compilations()]).toEqual([['name', 'friend'], ['name', 'friend'], 2]);
  });

  it.skipIf(process.platform === 'win32')(
    'is private, and trusts no entry that others could have written',
    async () => {
      const { start, entry, compilations } = project();
      await start();
      expect(statSync(entry()).mode & 0o777).toBe(0o600);
      chmodSync(entry(), 0o666);
      await start();
      expect(compilations()).toBe(2);
    },
  );

  it('is done without when it cannot be written', async () => {
    const { start, home } = project();
    for (const name of ['.cache', 'Library', 'specgate'])
      writeFileSync(join(home, name), 'A file where a folder should be');
    expect(await start()).toEqual(['name', 'friend']);
  });
});
