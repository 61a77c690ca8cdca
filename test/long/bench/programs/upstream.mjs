// The upstream of every measure. It does as little as it can, since it shares the machine with what is measured.
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const record = (id) => ({
  id,
  title: 'Replace the north gate',
  status: 'open',
  description: 'Measure the posts, order the timber and hang the new gate before the frost comes. '.repeat(7),
  tags: ['carpentry', 'outdoor'],
  amount: 1250,
  created_at: '2026-10-20T22:34:58Z',
  owner: { name: 'Example Works', url: 'https://example.org/works' },
  last: 'end-of-record',
});
const [before, after] = JSON.stringify(record('ID')).split('ID');
/** A list's records are 1 KB each, and hold something to redact. */
const row = (index) =>
  JSON.stringify({
    ...record(`row-${index}`),
    api_key: `key-${index}`,
    note: `Ask desk ${index}.`.padEnd(130, ' Soon.'),
  });

const FLOOD_ROWS = 100_000;
const lists = new Map();

function* pour(rows) {
  const thousand = Array.from({ length: 1000 }, (_, index) => `${row(index)},`).join('');
  yield '{"items":[';
  for (let sent = 0; sent < rows; sent += 1000) yield thousand;
  yield `${row(rows)}]}`;
}

const texts = new Map();

/** A log, in which every kilobyte has a secret. */
function writeText(kilobytes) {
  const line = (at) => `2026-10-20T22:34:58Z INFO worker ${at} fetched https://example.org/jobs/${at} in 12 ms\n`;
  const block = (at) =>
    `${Array.from({ length: 12 }, (_, step) => line(at * 12 + step)).join('')}DB_PASSWORD=hunter${at}x9Qz\n`;
  const description = Array.from({ length: kilobytes }, (_, at) => block(at)).join('');
  return JSON.stringify({ id: `text-${kilobytes}`, title: 'A log', description });
}

let traceExports = 0;

async function answerWrite(request, response) {
  const body = await text(request);
  if (request.url === '/v1/traces') traceExports++;
  if (request.url.startsWith('/v1/')) return response.end();
  const isRestored = body.includes('hunter0x9Qz') && !body.includes('[REDACTED]');
  response
    .setHeader('content-type', 'application/json')
    .end(`{"id":"1","title":"${isRestored ? 'restored' : 'stored'}"}`);
}

function bodyOf(url) {
  if (url === '/v1/traces') return String(traceExports);
  const kilobytes = /text-(\d+)/.exec(url)?.[1];
  if (kilobytes) {
    if (!texts.has(kilobytes)) texts.set(kilobytes, writeText(kilobytes));
    return texts.get(kilobytes);
  }
  const rows = /limit=(\d+)/.exec(url)?.[1];
  if (rows) {
    if (rows > FLOOD_ROWS) return pour(rows);
    if (!lists.has(rows)) lists.set(rows, `{"items":[${Array.from({ length: rows }, (_, index) => row(index))}]}`);
    return lists.get(rows);
  }
  const one = before + /id-\d+|0x\w+/.exec(url)?.[0] + after;
  if (url.startsWith('/lax')) return `{"job":${one}}`;
  return url.startsWith('/api/internal') ? `{"tasks":[${one}]}` : one;
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  if (request.method !== 'GET') return answerWrite(request, response);
  const { url } = request;
  const body = bodyOf(url);
  response.setHeader('content-type', 'application/json');
  // A client with a size cap hangs up on the flood.
  if (typeof body === 'string') response.end(body);
  else pipeline(Readable.from(body), response).catch(() => {});
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
