import { type App, loadApp } from '../../app/app.js';
import { askInBrowser, mountConsole } from '../../app/console.js';
import { createLog } from '../../common/batched-lines.js';
import { ConfigError } from '../../common/errors.js';
import { whenStopped } from '../../common/stop-signals.js';
import { SERVER_INFO } from '../../common/version.js';
import { httpSettings } from '../../mcp/http-settings.js';
import { generalSettings } from '../../settings/general.js';
import type { Setting } from '../../settings/setting.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { warn } from '../terminal.js';

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const config = await readCommandLine(argv, context);
  const { settings, names, flags } = config;
  const misplaced = names.find((name) => context.commandNames.includes(name));
  if (misplaced)
    throw new ConfigError(`Put the command before the flags: specgate ${misplaced} ${flags[0]?.name ?? ''}`);
  const overHttp = settings.get(generalSettings.http);
  const httpOnly = flags.find(({ setting }) => Object.values<Setting>(httpSettings).includes(setting));
  if (httpOnly && !overHttp) throw new ConfigError(`${httpOnly.name} is for HTTP. Add --http.`);

  const log = settings.get(generalSettings.quiet) ? undefined : createLog(process.stderr);
  // While a new spec is being compiled in its own process, this one has time to load the transport.
  setImmediate(() => (overHttp ? import('../../mcp/http/index.js') : import('../../mcp/stdio.js')));
  const app = await Promise.race([loadApp(config, { log, keepsActivity: true }, warn), whenStopped()]);
  if (!app) return 0;
  await (overHttp ? serveOverHttp(app) : serveOverStdio(app));
  return 0;
}

async function serveOverStdio(app: App): Promise<void> {
  const { toolServer } = app;
  askInBrowser(app);
  if (process.stdin.isTTY)
    warn(`${toolServer.tools.length} tools wait for an MCP client on stdin. To try one: specgate --help`);
  const { serveStdio } = await import('../../mcp/stdio.js');
  await serveStdio(toolServer, SERVER_INFO);
}

async function serveOverHttp(app: App): Promise<void> {
  const { listenHttp } = await import('../../mcp/http/index.js');
  const stopped = whenStopped();
  const server = await listenHttp(app.toolServer, SERVER_INFO, mountConsole(app));
  warn(`listening on ${server.url}`);
  const consoleUrl = app.services.approvals.page?.locate?.();
  if (consoleUrl) warn(`the console is at ${consoleUrl}`);
  await stopped;
  await server.close();
}
