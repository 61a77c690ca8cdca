import { loadApp } from '../../app/app.js';
import { readStoreOptions } from '../../app/config.js';
import { findBrowser } from '../../app/console.js';
import { ConfigError, getMessage } from '../../common/errors.js';
import { whenStopped } from '../../common/stop-signals.js';
import { listenLocally } from '../../console/local.js';
import type { StoreName } from '../../console/views.js';
import { httpSettings } from '../../mcp/http-settings.js';
import { openStore } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { print, warn } from '../terminal.js';

export const help = `Opens a page on this machine with the approvals, spending and activity of every server that shares the store.
Its Tools page shows the policy that you give here, so give the server's upstreams and flags.
BROWSER names the program that opens it. In a terminal, Enter prints a link that signs you in once.
With --sandbox it shows rehearsals alone. --port N fixes the port, as for an SSH tunnel.`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const config = await readCommandLine(argv, context);
  const browser = findBrowser(config);
  // A pipe may end in a log, or at an agent.
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;
  if (!browser && !hasTerminal)
    throw new ConfigError('There is no browser to open. Set BROWSER, or run "specgate console" in a terminal.');

  const { services } = await loadApp(config, {}, warn);
  const options = readStoreOptions(config.settings);
  const names: StoreName[] = options.sandbox ? ['sandbox'] : ['live', 'sandbox'];
  const stores = new Map(names.map((name) => [name, openStore({ ...options, sandbox: name === 'sandbox' })]));
  const policySource = 'What a server would do with the flags given to "specgate console". Yours may have others.';
  const hasPort = config.flags.some(({ setting }) => setting === httpSettings.port);
  const stopped = whenStopped();
  const local = await listenLocally(
    { services, stores, policySource },
    hasPort ? config.settings.get(httpSettings.port) : 0,
  );

  const printLink = (): void => print(`This link signs you in once, within two minutes:\n${local.createLink()}`);
  print(`The console is at ${local.url} until you press Ctrl+C.`);
  if (!browser) printLink();
  else {
    await local.open(browser).catch((error: unknown) => {
      if (!hasTerminal) throw new ConfigError(`The browser did not open: ${getMessage(error)}. Check BROWSER.`);
      printLink();
    });
  }
  if (hasTerminal) {
    print('Press Enter for a new link.');
    process.stdin.on('data', printLink);
  }
  local.keepAlive();
  await stopped;
  return 0;
}
