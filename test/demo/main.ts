/** `npm run demo`: the official MCP client takes the built server through a short story, on the sandbox. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { show } from './screen.js';
import { tellStory } from './story.js';

// A ledger of its own, so that every run starts with the whole day's budget.
const stateDir = mkdtempSync(join(tmpdir(), 'specgate-demo-'));
const executable = join(import.meta.dirname, '../../dist/cli.js');
const client = new Client({ name: 'demo', version: '1' }, { capabilities: { elicitation: {} } });

client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  show.question(params.message);
  return { action: 'accept', content: { approve: true } };
});

const args = [executable, 'serve', '--sandbox', `--state-dir=${stateDir}`];
const transport = new StdioClientTransport({ command: process.execPath, args, stderr: 'pipe' });
let serverLog = '';
transport.stderr?.on('data', (chunk) => {
  serverLog += chunk;
});

try {
  await client.connect(transport);
  await tellStory(client);
} catch (error) {
  throw new Error(`The demo stopped. The server logged:\n${serverLog}`, { cause: error });
} finally {
  await client.close();
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 3 });
}
