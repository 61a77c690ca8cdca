import { built } from '../app/serve-api.js';
import { body, document, object, operation, parameter, specFile, text } from '../overlays/spec/serve-spec.js';
import { call } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';

const id = [parameter('path', 'id')];
const list = (items) => ({ type: 'array', items });
export const SPEC = document({
  '/hooks/{id}': {
    parameters: id,
    get: operation('getHook'),
    put: operation('putHook', {
      parameters: [parameter('header', 'If-Match')],
      ...body(object({ url: text, events: list(text), secret: { ...text, minLength: 12 }, rules: list({}) })),
    }),
  },
  '/hooks': { get: operation('listHooks'), post: operation('addHook', body(object({ secret: text }))) },
  '/files/{id}': {
    parameters: id,
    get: operation('getFile', { parameters: [parameter('query', 'ref')] }),
    put: operation('putFile', body(object({ content: { ...text, format: 'byte' }, sha: text, branch: text }))),
  },
  '/blobs': { post: operation('addBlob', body(object({ content: text, encoding: { enum: ['text', 'base64'] } }))) },
  '/texts/{id}': {
    parameters: id,
    get: operation('getText', { responses: { 200: { description: 'OK', content: { 'text/plain': {} } } } }),
    put: operation('putText', body(text, 'text/plain')),
  },
  '/documents/{id}': {
    parameters: id,
    get: operation('getDocument'),
    put: operation('putDocument', body(object({ document: {} }))),
  },
});

let loaded: Awaited<ReturnType<typeof built.loadSpecOverlay>>;

/** The library on that spec. `stored` holds what each path answers, and `tools` replaces the spec's own. */
export async function serveInProcess(stored: Record<string, unknown>, { tools = undefined, ...options } = {}) {
  const requests = [];
  async function fetch(url, { method, body: sent }) {
    requests.push({ method, body: Buffer.from(await new Response(sent).arrayBuffer()).toString() });
    const value = method === 'GET' ? stored[new URL(url).pathname] : {};
    if (value === undefined) return Response.json({}, { status: 404 });
    if (value instanceof Response) return value.clone();
    return typeof value === 'string' ? new Response(value) : Response.json(value);
  }
  loaded ??= await built.loadSpecOverlay(specFile({ ...SPEC, servers: [{ url: 'https://api.invalid' }] }), {
    allowWrites: true,
  });
  const overlays = [tools ? built.defineOverlay({ name: 'own', api: loaded.api, tools }) : loaded];
  const server = built.createServer({ overlays, fetch, unattended: true, stateDir: scratchFolder(), ...options });
  const client = await connectInMemory(server);
  async function read(tool: string, args: object = { id: '1' }) {
    const { _specgate, ...data } = (await call(client, tool, args)).data;
    return data;
  }
  const writes = () => requests.filter(({ method }) => method !== 'GET').map((request) => request.body);
  return { client, requests, read, writes };
}
