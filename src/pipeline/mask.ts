/** The step that takes secrets out of a call's result or error, and the argument values that it must know for that. */
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { clip } from '../common/text.js';
import { holdsMask, type Redactor, untrustedNotices } from '../privacy/redactor.js';
import { OUR_KEY } from '../results/envelope.js';
import { Media } from '../results/media.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import { UpstreamError } from '../tools/responses.js';
import type { ResponseMetadata, ToolOutput } from '../tools/tool.js';
import type { Invocation } from './invocation.js';
import type { Services } from './services.js';
import { getInputs } from './validate.js';

const LONGEST_ERROR = 2000;
/** Such as an address or an account's id, and unlike an ordinary word. */
const IDENTIFIER = /^(?=.*[\d@])\S{8,}$/;

export function maskResult(
  data: unknown,
  { definition }: RegisteredTool,
  { services, redactor, notices }: Invocation,
): ToolOutput {
  if (data instanceof Media) return { data, notices };
  const masked = services.masksResults
    ? redactor.data(data, definition.result)
    : { value: data, notices: untrustedNotices(data, definition.result) };
  return { data: masked.value, notices: [...notices, ...masked.notices] };
}

/** Headers and the next page's arguments come from the upstream, so they are masked like its data. */
export function maskMetadata(
  tool: RegisteredTool,
  args: JsonObject,
  { metadata, redactor, services }: Invocation,
): ResponseMetadata {
  if (!metadata) return {};
  const mask = (values: JsonObject | undefined): JsonObject | undefined => {
    const masked = values && redactor.data(values).value;
    return isObject(masked) ? masked : undefined;
  };
  // Arguments that the model cannot change, or that are masked, would only lead it back to this page.
  const { shown, concealed } = getInputs(tool, services);
  const changes = Object.entries(metadata.next ?? {}).filter(([name, value]) => value !== args[name]);
  const isOpen = changes.every(([name]) => Object.hasOwn(shown, name) && !concealed.includes(name));
  const next = isOpen && changes.length > 0 ? mask(Object.fromEntries(changes)) : undefined;
  return { ...metadata, headers: mask(metadata.headers), next: holdsMask(next) ? undefined : next };
}

/** Any failure as the caller may read it. */
export function maskError(error: unknown, redactor: Redactor): CallError {
  const { code, message, status } = toCallError(error);
  const text = clip(redactor.message(message), LONGEST_ERROR);
  const headers = error instanceof UpstreamError ? error.headers : undefined;
  if (!headers || Object.keys(headers).length === 0) return new CallError(code, text, status);
  const remarks = JSON.stringify({ [OUR_KEY]: { headers: redactor.data(headers).value } });
  return new CallError(code, `${text}\n${clip(remarks, LONGEST_ERROR)}`, status);
}

function toCallError(error: unknown): CallError {
  if (error instanceof CallError) return error;
  if (error instanceof ConfigError) return new CallError(error.code, error.message);
  const advice = 'If this was a write, check its outcome before you repeat it.';
  return new CallError('INTERNAL_ERROR', `${getMessage(error)}\n${advice}`);
}

/** Private values are taken from the arguments as given, so that they are known even when the call is refused. */
export function createCallRedactor(tool: RegisteredTool, given: unknown, services: Services): Redactor {
  const redactor = getToolRedactor(tool, services);
  const names = [...(tool.definition.private ?? []), ...(tool.overlay.parts.ignored ?? [])];
  const values = isObject(given) ? names.flatMap((name) => collectTexts(given[name], true)) : [];
  return values.length > 0 ? redactor.with(values) : redactor;
}

/**
 * An upstream can echo only what it was sent, so a pinned value is masked in its own overlay alone. One that may be an
 * ordinary word, such as a project's name, is masked only in the tool that sends it.
 */
const getToolRedactor = memoized((tool: RegisteredTool, services: Services): Redactor => {
  const values = collectOverlayPins(tool.overlay, services).filter(({ owner, isSecret }) => isSecret || owner === tool);
  return services.redactor.with([...new Set(values.map(({ text }) => text))], tool.overlay.definition.privateFields);
});

interface PinnedText {
  readonly owner: RegisteredTool;
  readonly text: string;
  readonly isSecret: boolean;
}

const collectOverlayPins = memoized((overlay: LoadedOverlay, services: Services): PinnedText[] =>
  services.registry.tools.flatMap((tool) => (tool.overlay === overlay ? collectPins(tool, services) : [])),
);

/** A value from a published list, or a number such as a page size, is no secret, and masking it would spoil results. */
function collectPins(owner: RegisteredTool, { policy }: Services): PinnedText[] {
  const { definition } = owner;
  return [...policy.getConstraints(owner).pins].flatMap(([name, { value }]) => {
    const schema = definition.arguments[name]?.schema;
    const isPrivate = definition.private?.includes(name) === true;
    const texts = schema?.enum ? [] : collectTexts(value, isPrivate || schema?.type === 'string');
    return texts.map((text) => ({ owner, text, isSecret: isPrivate || IDENTIFIER.test(text) }));
  });
}

function collectTexts(value: unknown, withNumbers: boolean): string[] {
  if (typeof value === 'object' && value !== null) {
    return Object.values(value).flatMap((item) => collectTexts(item, withNumbers));
  }
  // Upstreams trim what they echo.
  const text = typeof value === 'string' || (withNumbers && typeof value === 'number') ? String(value).trim() : '';
  return text ? [text] : [];
}
