/**
 * The process that owns the real servers. It starts each when a test first asks, and stops all when it ends.
 * A test run forks one. `npm run real:servers [NAME...]` runs one that all runs share, and starts the named servers.
 */
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { startGitea } from './gitea.js';
import { startKubernetes } from './kubernetes.js';
import { isPoolRunning, SHARED_SOCKET } from './pool-client.js';
import { startPostgres } from './postgres.js';
import { SERVER_NAMES } from './programs.js';
import { createWorkspace, type Workspace } from './workspace.js';

const STARTERS = { gitea: startGitea, kubernetes: startKubernetes, postgres: startPostgres };

const socket = process.env.REAL_SERVERS_SOCKET ?? SHARED_SOCKET;
const workspaces: Workspace[] = [];
const started = new Map<string, Promise<object>>();

async function start(name: string) {
  const server = SERVER_NAMES.find((known) => known === name);
  if (!server) throw new Error(`There is no server named ${name}. Choose from ${SERVER_NAMES.join(', ')}.`);
  const workspace = createWorkspace(server);
  workspaces.push(workspace);
  return STARTERS[server](workspace);
}

function startOnce(name: string) {
  if (!started.has(name)) started.set(name, start(name));
  return started.get(name);
}

const listener = createServer(async ({ url = '/' }, response) => {
  try {
    response.end(JSON.stringify(url === '/' ? [...started.keys()] : await startOnce(url.slice(1))));
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});

let isStopping = false;

async function stop(exitCode: number) {
  if (isStopping) return;
  isStopping = true;
  listener.close().closeAllConnections();
  await Promise.allSettled(workspaces.map((workspace) => workspace.close()));
  process.exit(exitCode);
}

// A test run that is killed sends no signal, but its channel closes.
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, () => stop(0));
process.on('uncaughtException', (error) => {
  console.error(error.message);
  return stop(1);
});

if (await isPoolRunning(socket)) throw new Error(`The servers are running already, behind ${socket}.`);
mkdirSync(dirname(socket), { recursive: true });
rmSync(socket, { force: true });
await once(listener.listen(socket), 'listening');

if (process.send) process.send('listening');
else {
  await Promise.all(process.argv.slice(2).map(async (name) => console.log(name, await startOnce(name))));
  console.log('Every run of npm run test:real now uses these servers. Ctrl-C stops them.');
}
