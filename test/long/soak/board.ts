/** A task board whose every answer names the board that was asked and the call that asked, and that fails on request. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export const agentOf = (client: number) => `assistant-${client}-id`;

/** What an answer to this call holds. The agent's id itself would be masked. */
export const markOf = (client: number, label: string) => `board ${client}, ${label}`;

export const FAULTS: Record<string, (response: ServerResponse) => unknown> = {
  crash: (response) => response.writeHead(500, { 'content-type': 'text/html' }).end('<h1>Server Error</h1>'),
  reset: (response) => response.destroy(),
  garbage: (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"tasks":['),
  silence: () => {},
};

/** A call's label is `CLIENT/SERIAL/FAULT`. `crossed` gathers requests that came under another agent's id. */
export async function startBoard() {
  const crossed: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const query = new URL(request.url, 'http://board').searchParams;
    const { agent_id: agent, project: label } = body ? JSON.parse(body) : Object.fromEntries(query);
    if (!label) return response.destroy();
    const [client, , fault] = label.split('/');
    if (agent !== agentOf(client)) crossed.push(`${label} came as ${agent}`);
    if (fault in FAULTS) return FAULTS[fault](response);

    const task = { id: 't1', title: markOf(agent.split('-')[1], label), status: 'todo' };
    const answer = JSON.stringify(body ? task : { tasks: [task] });
    // Answers overtake one another.
    setTimeout(() => response.writeHead(200, { 'content-type': 'application/json' }).end(answer), Math.random() * 5);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, crossed };
}
