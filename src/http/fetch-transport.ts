/** Carries requests through a fetch that the caller supplies. */
import type { Fetch } from './connection.js';
import type { Exchange, Transport } from './exchange.js';
import { redirected, unreachable } from './failures.js';
import { formatTarget, type HttpRequest } from './request.js';
import type { HttpResponse } from './response.js';

export function fetchTransport(fetch: Fetch): Transport {
  return (request, exchange) => {
    carry(fetch, request, exchange).catch((error: unknown) => exchange.fail(unreachable(error)));
  };
}

async function carry(fetch: Fetch, request: HttpRequest, exchange: Exchange): Promise<void> {
  const { method, headers, body } = request;
  const controller = new AbortController();
  exchange.abort = (reason) => controller.abort(reason);
  // Fetch does not say when a request leaves.
  exchange.mayHaveLeft = true;
  const init: RequestInit = { method, headers, body, redirect: 'manual', signal: controller.signal };
  const response = await fetch(request.origin + formatTarget(request), init);

  const reader = response.body?.getReader();
  // A fetch that ignores the signal is stopped through its stream. One that obeyed has failed the stream already.
  const stopReading = (): unknown => reader?.cancel().catch(() => {});
  if (exchange.isOver) return void stopReading();
  controller.signal.addEventListener('abort', stopReading);

  if (response.redirected || response.type === 'opaqueredirect') exchange.fail(redirected(302));
  else exchange.begin(response.status, readHeaders(response));
  while (reader && !exchange.isOver) {
    const { done, value } = await reader.read();
    if (done) break;
    if (!exchange.receive(value)) await new Promise<void>((resume) => exchange.whenRoom(resume));
  }
  await exchange.finish();
}

/** `Set-Cookie` is the one header whose lines cannot be joined. */
function readHeaders({ headers }: Response): HttpResponse['headers'] {
  return { ...Object.fromEntries(headers), ...(headers.has('set-cookie') && { 'set-cookie': headers.getSetCookie() }) };
}
