import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { CLI, connectStdio, runCli, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startStandIns } from '../support/stand-ins.js';

const ROOT = join(import.meta.dirname, '../..');
const inDocs = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
const pages = ['README.md', 'SECURITY.md', 'CHANGELOG.md', ...inDocs].filter((name) => name.endsWith('.md'));
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

/** The fenced blocks whose opening line reads exactly `kind`. */
function blocksOf(page, kind) {
  const blocks = [...textOf(page).matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)];
  return blocks.filter(([, opening]) => opening === kind).map(([, , text]) => text);
}

function commandsOf(page) {
  const lines = blocksOf(page, 'sh').flatMap((block) => block.match(/^specgate (?:'[^']*'|[^'#\n])+/gm) ?? []);
  return lines.map((line) =>
    line
      .match(/'[^']*'|\S+/g)
      .slice(1)
      .map((word) => word.replaceAll("'", '')),
  );
}

const rehearsals = pages.flatMap((page) =>
  commandsOf(page)
    .filter((args) => args.includes('--sandbox') && ['tools', 'call', 'doctor', 'config'].includes(args[0]))
    .map((args) => [page, args]),
);

it.each(rehearsals)('%s: specgate %j succeeds', async (page, args) => {
  const cwd = scratchFolder({ 'policy.yaml': blocksOf(page, 'yaml policy').join('') });
  expect(await runCli(args, { cwd })).toMatchObject({ code: 0, stderr: '' });
});

it.each(pages.flatMap((page) => blocksOf(page, 'yaml policy').map((policy) => [page, policy])))(
  '%s: its policy file is accepted',
  async (_, policy) => {
    const cwd = scratchFolder({ 'policy.yaml': policy });
    expect(await runCli(['tools', '--sandbox', '--config', 'policy.yaml'], { cwd })).toMatchObject({
      code: 0,
      stderr: '',
    });
  },
);

describe('the README', () => {
  it('lists every page of the manual', () => {
    const index = textOf('README.md').split('## The manual')[1];
    expect(inDocs.filter((page) => page.endsWith('.md') && !index.includes(`](${page})`))).toEqual([]);
  });

  it('has a block that starts the server, and an example for each LAX tool', async () => {
    const [entry, ...args] = JSON.parse(blocksOf('README.md', 'json')[0]).mcpServers.specgate.args;
    expect(join(entry.replace('/path/to/specgate', ROOT))).toBe(CLI);
    const laxTools = (await toolNames(await connectStdio(args, { cwd: '/' }))).filter((name) =>
      name.startsWith('lax_'),
    );
    expect(
      commandsOf('README.md')
        .flat()
        .filter((word) => word.startsWith('lax_')),
    ).toEqual(laxTools);
  });

  it.each(['README.md', 'docs/clients.md'])('and %s show a client that prints the jobs', async (page) => {
    const { env } = await startStandIns();
    const file = join(scratchFolder(), 'example.mjs');
    const example = blocksOf(page, 'ts')[0]
      .replace('specgate/lax', pathToFileURL(join(ROOT, 'dist/lax.js')).href)
      .replace('createLaxClient()', `createLaxClient({ baseUrl: '${env.LAX_REGISTRY_URL}' })`);
    expect(example).toContain('127.0.0.1');
    writeFileSync(file, example);
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    onTestFinished(() => log.mockRestore());
    await import(pathToFileURL(file).href);
    expect(JSON.stringify(log.mock.calls)).toContain('Retry helper');
  });
});

it.each(pages)('%s links to pages and headings that exist', (page) => {
  const anchorsOf = (file) =>
    [...textOf(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...textOf(page).matchAll(/\]\((?!https:)([^)#\s]*)(?:#([\w-]+))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
