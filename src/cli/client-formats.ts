/** How each MCP client wants to be told of a stdio server. */

export interface Launch {
  /** The server's key in the client's file. */
  readonly serverName: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Variables whose values must not be printed. */
  readonly secrets: readonly string[];
}

export interface ClientFormat {
  /** Where the block goes. */
  readonly place: string;
  /** It cannot take a variable from its own environment, so each secret is left as a blank. */
  readonly leavesBlanks?: true;
  block(launch: Launch): string;
}

/** A call may wait ten minutes for an answer in the client, and a payment then takes up to three more. */
const CALL_SECONDS = 900;
/** The first start compiles a spec. */
const START_SECONDS = 60;

export const clientFormats: ReadonlyMap<string, ClientFormat> = new Map<string, ClientFormat>([
  [
    'claude-desktop',
    {
      place: 'claude_desktop_config.json (Settings, Developer, Edit Config)',
      leavesBlanks: true,
      block: json('mcpServers', () => ''),
    },
  ],
  ['claude-code', { place: ".mcp.json in the project's folder", block: json('mcpServers', (name) => `\${${name}}`) }],
  ['cursor', { place: '~/.cursor/mcp.json', block: json('mcpServers', (name) => `\${env:${name}}`) }],
  ['vscode', { place: '.vscode/mcp.json', block: json('servers', (name) => `\${env:${name}}`, { type: 'stdio' }) }],
  ['gemini', { place: '~/.gemini/settings.json', block: json('mcpServers', (name) => `\${${name}}`) }],
  ['opencode', { place: '~/.config/opencode/opencode.json', block: opencode }],
  ['codex', { place: '~/.codex/config.toml', block: toml }],
]);

function json(section: string, referenceTo: (variable: string) => string, extra = {}): ClientFormat['block'] {
  return ({ serverName, command, args, env, secrets }) => {
    const variables = [...Object.entries(env), ...secrets.map((name) => [name, referenceTo(name)])];
    const server = { ...extra, command, args, ...(variables.length > 0 && { env: Object.fromEntries(variables) }) };
    return JSON.stringify({ [section]: { [serverName]: server } }, undefined, 2);
  };
}

function opencode({ serverName, command, args, env, secrets }: Launch): string {
  const environment = { ...env, ...Object.fromEntries(secrets.map((name) => [name, `{env:${name}}`])) };
  const server = { type: 'local', command: [command, ...args], environment, timeout: CALL_SECONDS * 1000 };
  return JSON.stringify({ mcp: { [serverName]: server } }, undefined, 2);
}

/** A JSON string, or a list of them, is also TOML. */
function toml({ serverName, command, args, env, secrets }: Launch): string {
  const table = (name: string, values: object): string[] => {
    const lines = Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
    return lines.length > 0 ? [[`[mcp_servers.${name}]`, ...lines].join('\n')] : [];
  };
  const timeouts = { startup_timeout_sec: START_SECONDS, tool_timeout_sec: CALL_SECONDS };
  const server = { command, args, ...timeouts, ...(secrets.length > 0 && { env_vars: secrets }) };
  return [...table(serverName, server), ...table(`${serverName}.env`, env)].join('\n\n');
}
