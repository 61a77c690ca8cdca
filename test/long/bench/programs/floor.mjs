// A forwarder with no SDK, no HTTP client and no checks: how much room is left. `floor.mjs UPSTREAM [PORT]`
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const [upstream, port] = process.argv.slice(2);
const idle = [];

function get(path, then) {
  const socket = idle.pop() ?? connect(new URL(upstream).port, '127.0.0.1').setNoDelay().setEncoding('utf8');
  socket.once('data', (answer) => {
    idle.push(socket);
    then(answer.slice(answer.indexOf('\r\n\r\n') + 4));
  });
  socket.write(`GET ${path} HTTP/1.1\r\nHost: upstream\r\n\r\n`);
}

function answer(text, send) {
  const { id, method, params } = JSON.parse(text);
  const reply = (result) => send(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`);
  if (id === undefined) send('');
  else if (method !== 'tools/call') reply({ tools: [{ name: 'getOrder' }] });
  else get(`/orders/${params.arguments.id}`, (body) => reply({ content: [{ type: 'text', text: body }] }));
}

if (port) {
  const { createServer } = await import('node:http');
  createServer((request, response) => {
    request.on('data', (chunk) => answer(String(chunk), (text) => response.end(text)));
  }).listen(port, '127.0.0.1');
} else {
  createInterface(process.stdin).on('line', (line) => answer(line, (text) => process.stdout.write(text)));
}
