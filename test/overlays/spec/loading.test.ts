import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { call, runCli } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { startUpstream } from '../../support/upstream.js';
import { listing, PET, referringTo } from './pet-spec.js';
import { body, document, object, operation, serveSpec, text } from './serve-spec.js';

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
