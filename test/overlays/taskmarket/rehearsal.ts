/** A server in this process, on a sandbox whose market a test can arrange and whose CLI it can break. */
import { expect, vi } from 'vitest';
import { createServer } from '../../../src/index.js';
import * as sandbox from '../../../src/sandbox/index.js';
import { makeHash } from '../../../src/sandbox/made-up.js';
import { createCli } from '../../../src/sandbox/taskmarket/cli.js';
import { createTaskmarket } from '../../../src/sandbox/taskmarket/index.js';
import type { Listing } from '../../../src/sandbox/taskmarket/market.js';
import { SANDBOX_WALLET, seedMarket } from '../../../src/sandbox/taskmarket/seed.js';
import { STORAGE_HOST } from '../../../src/sandbox/taskmarket/storage.js';
import type { ProgramOutput } from '../../../src/tools/overlay.js';
import { call } from '../../support/executable.js';
import { connectInMemory } from '../../support/in-memory.js';
import { scratchFolder } from '../../support/scratch.js';

type Interceptor = (argv: readonly string[], run: () => Promise<ProgramOutput>) => Promise<ProgramOutput>;

export const failure = (error: string, more = {}): ProgramOutput => ({
  exitCode: 1,
  stdout: '',
  stderr: JSON.stringify({ ok: false, error, ...more }),
});

export async function rehearse(settings = {}) {
  const market = seedMarket(SANDBOX_WALLET);
  const api = createTaskmarket(market);
  const runCli = createCli(api, market.storage.fetch, SANDBOX_WALLET);
  const cli = { commands: [] as string[], intercept: ((_argv, run) => run()) as Interceptor };
  const downloads: string[] = [];
  vi.spyOn(sandbox, 'createSandbox').mockReturnValue({
    fetch(url, init) {
      if (!url.includes(STORAGE_HOST)) return api(url, init);
      downloads.push(url);
      return market.storage.fetch(url, init);
    },
    runProgram(argv, env) {
      cli.commands.push(argv.slice(0, 2).join(' '));
      return cli.intercept(argv, () => runCli(argv, env));
    },
  });
  const stateDir = scratchFolder();
  const taskmarket = { role: ['hire', 'earn'], ...settings };
  const options = { upstreams: ['taskmarket'], sandbox: true, unattended: true, stateDir, taskmarket };
  const client = await connectInMemory(createServer(options as never));

  const use = (tool: string, args = {}) => call(client, tool, args);
  async function preview(tool: string, args: object) {
    const { data, text } = await use(`preview_${tool}`, args);
    const { confirmationToken } = data ?? expect.fail(text);
    return { ...data, question: data.summary.join('\n'), confirm: () => use(tool, { ...args, confirmationToken }) };
  }
  return {
    market,
    cli,
    downloads,
    stateDir,
    use,
    preview,
    listing: (name: string) => market.find(makeHash(name)) as Listing,
    write: async (tool: string, args: object) => (await preview(tool, args)).confirm(),
    /** How often the CLI was run with this command. */
    count: (command: string) => cli.commands.filter((run) => run === command).length,
  };
}
