/** Prints the block that starts this installation from an MCP client, with the flags and variables in force. */
import { realpathSync } from 'node:fs';
import { type App, loadApp } from '../../app/app.js';
import { type Config, getApiSettings } from '../../app/config.js';
import { isSecretHeader, listHeaders } from '../../app/headers.js';
import { ConfigError } from '../../common/errors.js';
import { suggestion } from '../../common/suggest.js';
import { apiSettings } from '../../settings/api.js';
import { generalSettings } from '../../settings/general.js';
import type { Setting } from '../../settings/setting.js';
import { type ClientFormat, clientFormats, type Launch } from '../client-formats.js';
import { type CommandContext, findProjectApi } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { print, warn } from '../terminal.js';

const CLIENTS = [...clientFormats.keys()];
/** A proxy's URL may hold a password. */
const SECRET_VARIABLE = /^(SPECGATE_AUTH_\w+|https?_proxy)$/i;
/**
 * Without `XDG_DATA_HOME`, the server and `specgate approve` would look in different state folders.
 * The last four let it open a browser.
 */
const SYSTEM_VARIABLE =
  /^(XDG_DATA_HOME|NODE_EXTRA_CA_CERTS|no_proxy|BROWSER|DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR)$/i;

export const help = `CLIENT is one of ${CLIENTS.join(', ')}.
The block carries over the flags that you give and the variables that are set now. A secret is named and never printed.`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { flags, names: words, ...rest } = await readCommandLine(argv, context);
  const [client, ...names] = words;
  const format = findFormat(client);
  const config = { ...rest, names };
  const { settings } = config;
  if (settings.get(generalSettings.http)) {
    const cure = 'Drop it, or run "specgate serve --http" and give the client the URL that it prints.';
    throw new ConfigError(
      `A client starts its server on stdio, so ${settings.describeOrigin(generalSettings.http)} cannot work. ${cure}`,
    );
  }
  // What would stop the server stops this too, where the operator can read why.
  const app = await loadApp(config, {}, warn);

  const headers = app.overlays.flatMap(({ definition }) => {
    const { api } = definition;
    const all = api ? listHeaders(getApiSettings(definition, config), config.env) : [];
    return all.filter((header) => api && isSecretHeader(header, api));
  });
  const literals = headers.filter(({ origin }) => origin === '--header').map(({ name }) => name);
  const given = flags.flatMap(({ setting, name, value }) => {
    // At every start, it would let the tools change unseen.
    if (setting === generalSettings.refresh) return [];
    if (value === undefined) return [name];
    const header = setting === apiSettings.headers && literals.find((one) => value.trim().split(/\s*:/)[0] === one);
    if (header) return [name, `${header}: `];
    return [name, setting.path ? String(settings.get(setting)) : value];
  });
  const launch: Launch = {
    // A project's entry stands beside specgate's own. Clients take few characters in a name.
    serverName: findProjectApi(context)?.replace(/[^\w-]/g, '-') ?? 'specgate',
    command: process.execPath,
    args: [realpathSync(String(process.argv[1])), 'serve', ...names, ...given],
    ...collectVariables(
      config,
      app,
      headers.flatMap(({ variable }) => variable ?? []),
    ),
  };
  print(format.block(launch));
  warn(`Add this to ${format.place}, then restart the client.`);
  if (launch.secrets.length > 0) {
    const secrets = launch.secrets.join(', ');
    warn(format.leavesBlanks ? `Fill in ${secrets} there.` : `The client takes ${secrets} from its own environment.`);
  }
  if (literals.length > 0) warn(`Fill in the value of ${literals.join(', ')} there, after the colon.`);
  return 0;
}

function findFormat(client: string | undefined): ClientFormat {
  const format = clientFormats.get(client?.toLowerCase() ?? '');
  if (format) return format;
  const problem =
    client === undefined ? 'Name a client.' : `There is no client "${client}".${suggestion(client, CLIENTS)}`;
  throw new ConfigError(`${problem} The clients are ${CLIENTS.join(', ')}.`);
}

/** A client passes on next to none of the shell's variables, so the block must. */
function collectVariables(
  { settings, env }: Config,
  { overlays, toolServer }: App,
  ofHeaders: readonly string[],
): Pick<Launch, 'env' | 'secrets'> {
  const isLive = !settings.get(generalSettings.sandbox);
  const tables = [generalSettings, ...overlays.map(({ definition }) => definition.settings ?? {})];
  const open: Record<string, string> = {};
  const secrets: string[] = [];
  for (const setting of tables.flatMap((table) => Object.values<Setting>(table))) {
    const name = setting.env?.find((variable) => variable === settings.describeOrigin(setting));
    if (name === undefined) continue;
    if (!setting.secret) open[name] = String(setting.path ? settings.get(setting) : env[name]);
    else if (isLive || setting === generalSettings.databaseUrl) secrets.push(name);
  }
  for (const [name, value] of Object.entries(env)) {
    if (!value) continue;
    // Payments run a wallet's program, which a desktop client's own PATH would not find.
    if (SYSTEM_VARIABLE.test(name) || (isLive && toolServer.spends && /^PATH$/i.test(name))) open[name] = value;
    else if (isLive && (SECRET_VARIABLE.test(name) || ofHeaders.includes(name))) secrets.push(name);
  }
  return { env: open, secrets };
}
