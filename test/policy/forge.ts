/** A made-up API with the shapes that a policy must hold on to, served in this process. */
import { createApp } from '../../src/app/app.js';
import { readOptions } from '../../src/app/options.js';
import { body, document, object, operation, parameter, specFile, text } from '../overlays/spec/serve-spec.js';
import { scratchFolder } from '../support/scratch.js';

// The compiler's process exists in the build alone.
const { loadSpecOverlay } = await import('../../dist/index.js');

const inPath = (...names: string[]) => ({ parameters: names.map((name) => parameter('path', name)) });
const repo = inPath('owner', 'repo');
const payee = object({ to: text, amount: { type: 'number' } });
const file = { type: 'string', format: 'binary' };

export const paths = {
  '/repos/{owner}/{repo}': {
    get: operation('getRepo', { ...repo, tags: ['repos'] }),
    patch: operation('editRepo', {
      ...repo,
      tags: ['repos'],
      ...body(object({ description: text, metadata: { type: 'object' } })),
    }),
    delete: operation('deleteRepo', { ...repo, tags: ['repos'] }),
  },
  '/repos/{owner}/{repo}/issues': {
    get: operation('listIssues', { ...repo, tags: ['Issue tracker'] }),
    post: operation('createIssue', { ...repo, ...body(object({ title: text, priority: { type: 'integer' } })) }),
  },
  '/repos/{owner}/{repo}/files': {
    post: operation('upload', { ...repo, ...body(object({ file }), 'multipart/form-data') }),
  },
  '/repos/{owner}/{repo}/patch': {
    patch: operation('patchRepo', {
      ...repo,
      ...body({ type: 'array', items: { type: 'object' } }, 'application/json-patch+json'),
    }),
  },
  '/repos/{owner}/{repo}/apply': { put: operation('applyRepo', { ...repo, ...body(text, 'application/yaml') }) },
  '/repos/{owner}/{repo}/raw/{path}': { get: operation('readFile', inPath('owner', 'repo', 'path')) },
  '/repos/{owner}/settings': { get: operation('getSettings', inPath('owner')) },
  '/admin/users/{name}': { post: operation('promoteUser', { ...inPath('name'), tags: ['admin'] }) },
  '/resets/{password}': { post: operation('useReset', inPath('password')) },
  '/search': {
    get: operation('search', { parameters: [parameter('query', 'project', { type: 'array', items: text })] }),
  },
  '/pay': { post: operation('pay', body(payee)) },
  '/pay-either': {
    post: operation(
      'payEither',
      body({
        oneOf: [
          { ...payee, required: ['amount'] },
          object({ to: text, all: { type: 'boolean' } }, { required: ['all'] }),
        ],
      }),
    ),
  },
  '/pay-many': { post: operation('payMany', body({ type: 'array', items: payee })) },
  '/mail': { post: operation('mail', body(object({ message: object({ to: text, text }) }))) },
};

export const spec = specFile(document(paths));
const filler = Object.fromEntries(
  Array.from({ length: 40 }, (_, index) => [`/filler/${index}`, { get: operation(`filler${index}`) }]),
);
const small = await loadSpecOverlay(spec, { allowWrites: true });
const large = await loadSpecOverlay(specFile(document({ ...paths, ...filler })), { allowWrites: true });

export const BASE_URL = 'http://127.0.0.1:1/v1';

/** `run` gives `ok` or the code of the refusal, and `sent` holds every request that left. */
export function serveForge({ isLarge = false, respond = (_url: string) => Response.json({}), ...policy } = {}) {
  const sent: { method?: string; path: string; body: unknown }[] = [];
  const events = [];
  async function fetch(url, { method, body: content }) {
    sent.push({ method, path: url.slice(BASE_URL.length), body: content });
    return respond(url);
  }
  const options = {
    overlays: [isLarge ? large : small],
    baseUrl: BASE_URL,
    stateDir: scratchFolder(),
    fetch,
    ...policy,
  };
  const { config, hooks } = readOptions({ ...options, audit: (event) => events.push(event) }, {});
  const { toolServer, services } = createApp(config, hooks);
  const say = async (tool, args = {}, session = {}) => (await toolServer.call(tool, args, session)).content[0].text;
  const run = async (...call: Parameters<typeof say>) => /^[A-Z_]+(?=:)/.exec(await say(...call))?.[0] ?? 'ok';
  return { run, say, sent, events, services, tools: toolServer.tools, names: toolServer.tools.map(({ name }) => name) };
}

export const app = { owner: 'acme', repo: 'app' };
export const as = (id: string, more = {}) => ({ caller: { id, scopes: [], claims: {}, ...more } });
