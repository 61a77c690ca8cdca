import { chmodSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { listing, PET, referringTo } from '../overlays/spec/pet-spec.js';
import { scratchFolder } from '../support/scratch.js';

// One case waits for the file system's clock, and the others run meanwhile.
describe.concurrent('the cache', () => {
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
