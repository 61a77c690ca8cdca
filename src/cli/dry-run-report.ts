/** What `call --dry-run` prints. */
import { isUtf8 } from 'node:buffer';
import { formatTarget, type HttpRequest } from '../http/request.js';
import type { DryRun } from '../pipeline/dry-run.js';
import { escapeHidden } from '../policy/question.js';

interface ShownRequest extends Pick<HttpRequest, 'method' | 'headers'> {
  readonly url: string;
  readonly body?: string;
  /** In place of a body that is not text. */
  readonly bodyBase64?: string;
}

export async function formatDryRun({ tool, decision, reason, request }: DryRun, asJson: boolean): Promise<string> {
  const { effect, plan, delegates } = tool.definition;
  const shown = request && (await showRequest(request));
  const note = plan
    ? undefined
    : delegates
      ? 'Name the operation itself to see its request.'
      : 'This tool works its requests out as it runs.';
  if (asJson)
    return escapeHidden(JSON.stringify({ tool: tool.name, effect, decision, reason, request: shown, note }), 'json');

  const lines = [`${tool.name} (${effect}): ${decision}, by ${reason}. Nothing was sent.`];
  if (note) lines.push(note);
  if (shown) {
    const { method, url, headers, body, bodyBase64 } = shown;
    lines.push('', `${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`));
    if (request?.body !== undefined) lines.push('', ...(body ?? `(base64) ${bodyBase64}`).split(/\r?\n/));
  }
  return lines.map((line) => escapeHidden(line)).join('\n');
}

async function showRequest(request: HttpRequest): Promise<ShownRequest> {
  const { method, origin, headers, body } = request;
  const bytes = body === undefined ? undefined : Buffer.from(await new Response(body).arrayBuffer());
  const content = bytes && (isUtf8(bytes) ? { body: bytes.toString() } : { bodyBase64: bytes.toString('base64') });
  return { method, url: origin + formatTarget(request), headers, ...content };
}
