import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface SeenRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Returns a `Response`, or a value to send as JSON, or nothing when it drives `response` itself. */
export type Responder = (request: SeenRequest, response: ServerResponse) => unknown;

/** A loopback server that records each request exactly as it came. It stops when the test ends. */
export async function startUpstream(respond: Responder = () => ({})) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, body: (await buffer(incoming)).toString() };
    requests.push(request);
    const answer = await respond(request, response);
    if (answer === undefined || answer === response) return;
    const reply = answer instanceof Response ? answer : Response.json(answer);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(Buffer.from(await reply.arrayBuffer()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
