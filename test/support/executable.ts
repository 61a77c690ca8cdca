import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { type ElicitRequest, ElicitRequestSchema, type ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';

export const CLI = join(import.meta.dirname, '../../dist/cli.js');

/** Nothing listens here, so a test that forgets an upstream reaches no real one. */
const NOWHERE = 'http://127.0.0.1:1';

interface Options {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Another build of the executable. */
  cli?: string;
}

/** The scratch home's environment, with `env` over it. */
export function environment(env: Options['env'] = {}) {
  const all = { ...process.env, LAX_REGISTRY_URL: NOWHERE, TASKMARKET_API_URL: NOWHERE, ...env };
  return Object.fromEntries(Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** Runs the built executable to its end. */
export function runCli(
  args: string[],
  { env, cwd = homedir(), cli = CLI, input = '' }: Options & { input?: string } = {},
) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { env: environment(env), cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [cli, ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

type Elicit = (params: ElicitRequest['params']) => ElicitResult | Promise<ElicitResult>;

/** The official client on the built executable, closed when the test ends. `stderr()` gives what the server logged. */
export async function connectStdio(
  args: string[],
  { env, cwd = homedir(), cli = CLI, elicit }: Options & { elicit?: Elicit } = {},
) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cli, ...args],
    env: environment(env),
    cwd,
    stderr: 'pipe',
  });
  let logged = '';
  transport.stderr?.on('data', (chunk) => {
    logged += chunk;
  });
  const client = new Client({ name: 'test', version: '0' }, { capabilities: elicit ? { elicitation: {} } : {} });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => elicit(params));
  onTestFinished(() => client.close());
  await client.connect(transport).catch((error) => {
    throw new Error(`The server did not start: ${logged}`, { cause: error });
  });
  return Object.assign(client, { stderr: () => logged, pid: transport.pid });
}

/** A tool's result: `data` is a success's first block, parsed, and `code` is a failure's. */
export async function call(client: Pick<Client, 'callTool'>, name: string, args: Record<string, unknown> = {}) {
  const result = await client.callTool({ name, arguments: args });
  const [{ text }] = result.content as [{ text: string }];
  const isError = result.isError === true;
  return {
    result,
    text,
    isError,
    code: isError ? text.split(':')[0] : undefined,
    data: isError ? undefined : JSON.parse(text),
  };
}

export async function toolNames(client: Pick<Client, 'listTools'>) {
  return (await client.listTools()).tools.map(({ name }) => name);
}
