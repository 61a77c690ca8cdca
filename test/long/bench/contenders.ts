/** How to start each server, and how to call it. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { overHttp, overStdio, type Protocol } from './sessions.js';
import { CLI, type Command, program, type Workshop } from './workshop.js';

export interface Contender {
  readonly name: string;
  /** Over HTTP when given a port. */
  command(port?: string): Command;
  readonly env?: object;
  /** The bearer token, where it is not the usual one. */
  readonly token?: string;
  /** The tool that reads one record, and its arguments. */
  get(id: string): [tool: string, args: object];
  list?(limit: number): [tool: string, args: object];
}

const node = process.execPath;
const getOrder: Contender['get'] = (id) => ['getOrder', { id }];
const orNone = (port: string | undefined, ...flags: string[]) => (port ? [...flags, port] : []);

export function specgate(...args: string[]): Contender {
  return {
    name: 'specgate',
    command: (port) => [node, CLI, 'serve', ...args, ...orNone(port, '--http', '--port')],
    get: getOrder,
    list: (limit) => ['listOrder', { limit }],
  };
}

export function builtIn({ upstream }: Workshop): Contender[] {
  const overlay = (name: string, env: object, get: Contender['get']) => ({
    name,
    env,
    get,
    command: specgate(name).command,
  });
  const cerase = {
    CERASE_CONTROL_PLANE_URL: upstream,
    CERASE_INTERNAL_SECRET: 'bench-secret',
    CERASE_AGENT_ID: 'agent',
  };
  return [
    overlay('lax', { LAX_REGISTRY_URL: `${upstream}/lax` }, (id) => ['lax_get_job', { id }]),
    overlay('taskmarket', { TASKMARKET_API_URL: upstream }, (id) => [
      'get_task',
      { taskId: `0x${id.slice(3).padStart(64, 'a')}` },
    ]),
    overlay('cerase', cerase, (project) => ['list_tasks', { project }]),
  ];
}

export function floor({ upstream }: Workshop): Contender {
  return { name: 'floor', command: (port) => [node, program('floor.mjs'), upstream, ...orNone(port)], get: getOrder };
}

export async function peers(workshop: Workshop): Promise<Contender[]> {
  const { spec, upstream } = workshop;
  const [stdio, http] = [await orvalServer(workshop, false), await orvalServer(workshop, true)];
  const ivotoby = workshop.peer('@ivotoby/openapi-mcp-server/bin/mcp-server.js');
  const ivotobyFlags = ['--api-base-url', upstream, '--openapi-spec', spec, '--verbose', 'false'];
  return [
    {
      name: 'orval',
      command: (port) => (port ? [node, http, port] : [node, stdio]),
      get: (id) => ['getOrder', { pathParams: { id } }],
      list: (limit) => ['listOrder', { queryParams: { limit } }],
    },
    {
      name: '@ivotoby',
      command: (port) => [node, ivotoby, ...ivotobyFlags, ...orNone(port, '--transport', 'http', '--port')],
      get: (id) => ['get-order', { id }],
      list: (limit) => ['lst-order', { limit }],
    },
    {
      ...specgate(),
      name: 'fastmcp',
      command: (port) => [workshop.python, program('fastmcp_server.py'), spec, upstream, ...orNone(port)],
    },
  ];
}

/** Its own binary, without the Node script that would start it. */
export function startExecutor({ start, peer }: Workshop) {
  return overStdio(start([peer(`executor-linux-${process.arch}/bin/executor`), 'mcp'], { DO_NOT_TRACK: '1' }));
}

export function openStdio({ start }: Workshop, { command, env }: Contender, protocol?: Protocol) {
  return overStdio(start(command(), env), protocol);
}

export function openHttp({ start }: Workshop, { command, env, token }: Contender, protocol?: Protocol) {
  return overHttp((port) => start(command(port), env), { protocol, token });
}

export function specgateGenerate({ write, home }: Workshop, node: string, name: string, spec: string): Command {
  write(`${name}/openapi/apis.yaml`, JSON.stringify({ apis: { api: { spec } } }));
  return [node, CLI, 'generate', '--root', join(home, name)];
}

export function orvalGenerate(workshop: Workshop, name: string, input: string, override = {}): Command {
  const output = {
    mode: 'single',
    client: 'mcp',
    baseUrl: workshop.upstream,
    target: 'src/handlers.ts',
    schemas: 'src/http-schemas',
    override,
  };
  const config = workshop.write(
    `${name}/orval.config.mjs`,
    `export default ${JSON.stringify({ api: { input, output } })}`,
  );
  return [workshop.node24, workshop.peer('orval/dist/bin/orval.mjs'), '--config', config];
}

/** Compiled beforehand. orval's docs run it through ts-node, which would only slow its start. */
async function orvalServer(workshop: Workshop, overHttp: boolean) {
  const name = overHttp ? 'orval-http' : 'orval-stdio';
  const folder = join(workshop.home, name);
  const override = overHttp ? { mcp: { server: { path: './serve.js', name: 'serve' } } } : {};
  const generate = orvalGenerate(workshop, name, workshop.spec, override);
  copyFileSync(program('orval-serve.mjs'), join(folder, 'serve.js'));
  await workshop.run(generate);
  const outfile = join(folder, 'server.mjs');
  const entryPoints = [join(folder, 'src/server.ts')];
  await build({ entryPoints, outfile, bundle: true, packages: 'external', format: 'esm', platform: 'node' });
  return outfile;
}
