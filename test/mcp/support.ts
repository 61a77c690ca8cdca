import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type IncomingHttpHeaders, request } from 'node:http';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as modern from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernStdioTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished, vi } from 'vitest';
import { listenHttp } from '../../src/mcp/http/index.js';
import type { HttpOptions } from '../../src/mcp/http-settings.js';
import { StdioServer } from '../../src/mcp/stdio.js';
import type { ToolServer } from '../../src/tools/tool-server.js';
import { CLI, connectStdio, environment } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { type Responder, startUpstream } from '../support/upstream.js';

export const INFO = { name: 'test', version: '1.2.3' };
export const TOKEN = 'a-token-for-the-tests';
export const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
export const YES = { action: 'accept', content: { approve: true } } as const;
export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': INFO,
  'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
};

export const until = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
export const rpc = (method: string, params?: object, id: unknown = 1) => ({ jsonrpc: '2.0', id, method, params });
export const toolCall = (name: string, args = {}, id?: unknown) => rpc('tools/call', { name, arguments: args }, id);
export const said = (value: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] });

export function deferred<T = void>() {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

/** A gate whose calls are recorded and, unless `call` is given, answered with their own arguments. */
export function stubToolServer({ call = async (_, args) => said(args), ...rest }: Partial<ToolServer> = {}) {
  const listing = { tools: [], prompts: [], ...rest };
  return {
    spends: false,
    drain: async () => {},
    listFor: () => listing,
    ...listing,
    call: vi.fn(call),
  } as ToolServer & {
    call: ReturnType<typeof vi.fn<ToolServer['call']>>;
  };
}

/** The HTTP transport in this process, on a stub gate. */
export async function listen(options: HttpOptions = {}, parts?: Partial<ToolServer>) {
  const toolServer = stubToolServer(parts);
  const server = await listenHttp(toolServer, INFO, Object.assign(options, { port: 0 }));
  onTestFinished(() => server.close());
  return { toolServer, server, url: server.url, at: (path: string) => new URL(path, server.url).href };
}

/** The stdio transport in this process. Nothing reads its output until `read` is called. */
export function serveLines(parts?: Partial<ToolServer>) {
  const toolServer = stubToolServer(parts);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const stop = deferred();
  const ended = new StdioServer(toolServer, INFO, input, output).serveUntil(stop.promise);
  const write = (...messages: unknown[]) => {
    for (const message of messages) input.write(`${JSON.stringify(message)}\n`);
  };
  return { toolServer, input, output, write, ended, stop: stop.resolve, read: () => readAnswers(output) };
}

/** A list that grows as lines of JSON arrive. */
export function readAnswers(input: PassThrough) {
  const answers = [];
  createInterface({ input }).on('line', (line) => answers.push(JSON.parse(line)));
  return answers;
}

interface Sending {
  method?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** One request with exactly these headers, which `fetch` would not allow. */
export async function send(url: string, body?: unknown, { method, headers, signal }: Sending = {}) {
  const outgoing = request(url, {
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    headers: { 'content-type': 'application/json', connection: 'keep-alive', ...headers },
    agent: false,
    signal,
  });
  outgoing.end(typeof body === 'string' || body instanceof Buffer ? body : JSON.stringify(body));
  const [response] = await once(outgoing, 'response');
  const answer = await text(response);
  return {
    status: response.statusCode as number,
    headers: response.headers as IncomingHttpHeaders,
    text: answer,
    body: /^[[{]/.test(answer) ? JSON.parse(answer) : undefined,
  };
}

/** A task board that answers as `respond` says, and the variables that point the executable at it. */
export async function startBoard(respond: Responder = () => ({ tasks: [], deleted: true })) {
  const { url, requests } = await startUpstream(respond);
  const env = { CERASE_CONTROL_PLANE_URL: url, CERASE_AGENT_ID: 'agent-one', SPECGATE_STATE_DIR: scratchFolder() };
  return { requests, env };
}

type Env = Record<string, string | undefined>;

/** The built executable, with each line of its output. */
export function spawnCli(args: string[], env?: Env, cwd = homedir()) {
  const child = spawn(process.execPath, [CLI, ...args], { env: environment(env), cwd });
  const [stdout, stderr] = [child.stdout, child.stderr].map((input) => {
    const lines: string[] = [];
    createInterface({ input }).on('line', (line) => lines.push(line));
    return lines;
  });
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const write = (message: unknown) =>
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  return { child, stdout, stderr, exited, write, answers: () => stdout.map((line) => JSON.parse(line)) };
}

export async function spawnHttp(args: string[], env?: Env) {
  const server = spawnCli([...args, '--http', '--port', '0'], env);
  const url = await until(() => {
    const [, found] = /listening on (\S+)/.exec(server.stderr.join('\n')) ?? [];
    if (!found) throw new Error(`The server did not start: ${server.stderr}`);
    return found;
  });
  return { ...server, url };
}

type Elicit = NonNullable<Parameters<typeof connectStdio>[1]>['elicit'];

async function connected<Kind extends Client | modern.Client>(client: Kind, transport): Promise<Kind> {
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

function legacyClient(elicit?: Elicit, elicitation = {}) {
  const client = new Client(INFO, { capabilities: elicit ? { elicitation } : {} });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => elicit(params));
  return client;
}

function modernClient(elicit?: Elicit, elicitation: object = { form: {} }) {
  const client = new modern.Client(INFO, {
    capabilities: elicit ? { elicitation } : {},
    versionNegotiation: { mode: { pin: '2026-07-28' } },
  });
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
  return client;
}

interface Connecting {
  token?: string;
  /** The modes of elicitation that the client declares. */
  modes?: object;
}

const bearing = (token = TOKEN) => ({ requestInit: { headers: { authorization: `Bearer ${token}` } } });

/** The official clients, each on the server at `url`. */
export const overHttp = {
  '1.x over HTTP': (url: string, elicit?: Elicit, { token, modes }: Connecting = {}) =>
    connected(legacyClient(elicit, modes), new StreamableHTTPClientTransport(new URL(url), bearing(token))),
  '1.x over SSE': (url: string, elicit?: Elicit, { token, modes }: Connecting = {}) =>
    connected(legacyClient(elicit, modes), new SSEClientTransport(new URL('sse', url), bearing(token))),
  '2.x over HTTP': (url: string, elicit?: Elicit, { token, modes }: Connecting = {}) =>
    connected(modernClient(elicit, modes), new modern.StreamableHTTPClientTransport(new URL(url), bearing(token))),
};

export const CLIENTS = ['1.x over stdio', '2.x over stdio', ...Object.keys(overHttp)];

/** One of `CLIENTS`, on a new run of the built executable. */
export async function connectCli(kind: string, args: string[], env: Env, elicit?: Elicit) {
  if (kind === '1.x over stdio') return connectStdio(args, { env, elicit });
  if (kind in overHttp) return overHttp[kind]((await spawnHttp(args, { ...env, SPECGATE_TOKEN: TOKEN })).url, elicit);
  const server = { command: process.execPath, args: [CLI, ...args], env: environment(env), stderr: 'ignore' } as const;
  return connected(modernClient(elicit), new ModernStdioTransport(server));
}

export function sendModern(url: string, params: { name: string; _meta?: object }, signal?: AbortSignal) {
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': params.name };
  return send(url, rpc('tools/call', { ...params, _meta: { ...MODERN_META, ...params._meta } }), { headers, signal });
}
