/** The road of a request to the console: Host and Origin -> the page's files, or session -> route. */
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import * as z from 'zod';
import { CallError, ConfigError } from '../common/errors.js';
import { Access } from '../mcp/http/access.js';
import { readJson } from '../mcp/http/body.js';
import { Refusal, sendFailure, sendJson } from '../mcp/http/replies.js';
import type { HttpOptions } from '../mcp/http-settings.js';
import { type ConsoleParts, createRoutes, parseInput } from './api.js';
import { issueSession, readSession, type SignIn } from './sign-in.js';

export type ConsoleHandler = (request: IncomingMessage, response: ServerResponse) => void;

const HEADERS = new Map(
  Object.entries({
    'content-security-policy':
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
      "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    'x-frame-options': 'DENY',
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    'cache-control': 'no-store',
  }),
);

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#3d4fd8"/>' +
  '<path d="M9 24v-9a7 7 0 0 1 14 0v9M16 15v9" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>';

const BODY_TIMEOUT_MS = 10_000;
const proofInput = z.object({ proof: z.string().max(4096) });
const verifierInput = z.object({ verifier: z.string().regex(/^\w{43,128}$/) });

/** Its links are relative, so that it works below any prefix. `base` leads from the page's address to its files. */
function writePage({ method }: SignIn, base: string): string {
  return `<!doctype html>
<html lang="en" data-sign-in="${method}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>specgate</title>
<link rel="icon" href="${base}icon.svg">
<link rel="stylesheet" href="${base}page.css">
<script type="module" src="${base}page.js"></script>
<body><noscript>The console needs JavaScript. In a terminal, use specgate approve.</noscript></body>
</html>`;
}

/** Serves `/console` and all below it. */
export function createConsoleHandler(parts: ConsoleParts, signIn: SignIn, access: Access): ConsoleHandler {
  const routes = createRoutes(parts);
  const readBuilt = (name: string): Promise<Buffer> => readFile(new URL(name, import.meta.url));
  const files = new Map<string, [type: string, read: () => string | Promise<Buffer>]>([
    ['/console', ['text/html', () => writePage(signIn, 'console/')]],
    ['/console/', ['text/html', () => writePage(signIn, '')]],
    ['/console/icon.svg', ['image/svg+xml', () => ICON]],
    ['/console/page.js', ['text/javascript', () => readBuilt('./console-page.js')]],
    ['/console/page.css', ['text/css', () => readBuilt('./console-style.css')]],
  ]);

  async function startSession(request: IncomingMessage): Promise<{ key: string }> {
    const person = await signIn.identify(parseInput(proofInput, await readJson(request, BODY_TIMEOUT_MS)).proof);
    if (person) return { key: issueSession(signIn, person) };
    const isLink = signIn.method === 'link';
    throw new Refusal(401, isLink ? 'This link was used already, or is too old.' : "That is not the console's token.");
  }

  async function callRoute(request: IncomingMessage, response: ServerResponse, url: URL): Promise<unknown> {
    if (!['same-origin', undefined].includes(request.headers['sec-fetch-site']))
      throw new Refusal(403, 'Only the console itself may ask this.');
    const name = `${request.method} ${url.pathname.replace('/console/api/', '')}`;
    if (name === 'POST sign-in' && signIn.begin)
      return { url: await signIn.begin(parseInput(verifierInput, await readJson(request, BODY_TIMEOUT_MS)).verifier) };
    if (name === 'POST session') return startSession(request);

    const person = readSession(signIn, request.headers.authorization?.replace(/^Bearer /, '') ?? '');
    if (!person) throw new Refusal(401, 'Sign in first.');
    const route = routes.get(name);
    if (!route) throw new Refusal(404, 'There is nothing here.');
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const isGet = request.method === 'GET';
    const input = isGet ? Object.fromEntries(url.searchParams) : await readJson(request, BODY_TIMEOUT_MS);
    return route(input, { person, signal: gone.signal });
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(HEADERS);
    access.checkOwnPage(request);
    const url = new URL(request.url ?? '', 'http://console.invalid');
    const [type, read] = (request.method === 'GET' && files.get(url.pathname)) || [];
    if (!read) return sendJson(response, 200, (await callRoute(request, response, url)) ?? {});
    const content = await read();
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(content);
  }

  return (request, response) => void serve(request, response).catch((error) => sendFailure(response, toRefusal(error)));
}

/** Beside MCP, under the same host names. */
export function createHttpConsole(parts: ConsoleParts, options: HttpOptions, signIn: SignIn): ConsoleHandler {
  return createConsoleHandler(parts, signIn, new Access(options));
}

/** The store's faults and the ledger's objections are written for the operator, who is the one signed in. */
function toRefusal(error: unknown): unknown {
  if (error instanceof ConfigError) return new Refusal(409, error.message);
  return error instanceof CallError ? new Refusal(503, error.message) : error;
}
