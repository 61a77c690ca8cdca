/** `npm run demo`: the official MCP client takes the built server through a short story, on the sandbox. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { show } from './screen.js';
import { tellStory } from './story.js';

const { console: wantsConsole } = parseArgs({ options: { console: { type: 'boolean' } } }).values;
// A ledger of its own, so that every run starts with the whole day's budget.
const stateDir = mkdtempSync(join(tmpdir(), 'specgate-demo-'));
const executable = join(import.meta.dirname, '../../dist/cli.js');
/** The server needs the desktop's variables to open a browser, and none of the user's own settings. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(BROWSER|(WAYLAND_)?DISPLAY|XAUTHORITY|SSH_CONNECTION|(XDG|DBUS)_\w+)$/.test(name),
  ),
);
const clients: Client[] = [];
let serverLog = '';

async function connect(name: string, canAsk: boolean) {
  const client = new Client({ name, version: '1' }, { capabilities: canAsk ? { elicitation: {} } : {} });
  if (canAsk) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      if (!wantsConsole) show.question(params.message);
      return { action: 'accept', content: { approve: true } };
    });
  }
  const args = [executable, 'serve', '--sandbox', `--state-dir=${stateDir}`];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'pipe' });
  transport.stderr?.on('data', (chunk) => {
    serverLog += chunk;
  });
  clients.push(client);
  await client.connect(transport);
  return client;
}

try {
  if (wantsConsole) await (await import('./console.js')).showConsole({ stateDir, executable, connect });
  else await tellStory(await connect('demo', true));
} catch (error) {
  throw new Error(`The demo stopped. The server logged:\n${serverLog}`, { cause: error });
} finally {
  await Promise.all(clients.map((client) => client.close()));
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 3 });
}
// A call of the console's demo may still be waiting for its answer.
if (wantsConsole) process.exit();
