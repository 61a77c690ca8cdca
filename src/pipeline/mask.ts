/** The step that takes secrets out of a call's result or error, and the argument values that it must know for that. */
import { findClaim, isClaimReference } from '../auth/claims.js';
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { LARGE_BYTES } from '../common/large-json.js';
import { memoized } from '../common/lazy.js';
import { clip } from '../common/text.js';
import { whileHolding } from '../http/buffer-pool.js';
import type { Argument, Operation } from '../openapi/operation.js';
import { ApprovalRequired } from '../policy/approval.js';
import { holdsMask, type Redactor, type Source, untrustedNotices } from '../privacy/redactor.js';
import { bareName, classifyName } from '../privacy/secret-names.js';
import { isSecretUnder } from '../privacy/secret-values.js';
import { OUR_KEY } from '../results/envelope.js';
import { Media } from '../results/media.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { ResponseMetadata, ToolOutput } from '../tools/tool.js';
import type { Invocation } from './invocation.js';
import type { Services } from './services.js';
import { getInputs } from './validate.js';

const LONGEST_ERROR = 2000;
const LONGEST_DETAILS = 30_000;

export async function maskResult(
  data: unknown,
  { definition: { result: marks } }: RegisteredTool,
  { services, redactor, notices, response }: Invocation,
): Promise<ToolOutput> {
  if (data instanceof Media) return { data, notices };
  if (!services.masksResults) return { data, notices: [...notices, ...untrustedNotices(data, marks)] };
  const size = response?.bytes.length ?? 0;
  const masked =
    size > LARGE_BYTES
      ? await whileHolding(size, () => redactor.dataInSlices(data, marks))
      : redactor.data(data, marks);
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
  const { hasMore, total, headers } = metadata;
  return { hasMore, total, headers: mask(headers), next: holdsMask(next) ? undefined : next };
}

/** Any failure as the caller may read it. */
export function maskError(error: unknown, redactor: Redactor): CallError {
  if (error instanceof ApprovalRequired)
    return new ApprovalRequired(error.approval, redactor.message(error.explanation), error.advice);
  const { code, message, status, details } = toCallError(error);
  const text = clip(redactor.message(message), LONGEST_ERROR);
  if (!details || Object.keys(details).length === 0) return new CallError(code, text, status);
  const remarks = JSON.stringify({ [OUR_KEY]: redactor.data(details).value });
  return new CallError(code, `${text}\n${clip(remarks, LONGEST_DETAILS)}`, status);
}

function toCallError(error: unknown): CallError {
  if (error instanceof CallError) return error;
  if (error instanceof ConfigError) return new CallError(error.code, error.message);
  const advice = 'If this was a write, check its outcome before you repeat it.';
  return new CallError('INTERNAL_ERROR', `${getMessage(error)}\n${advice}`);
}

/** Private values are taken from the arguments as given, so that they are known even when the call is refused. */
export function createCallRedactor(tool: RegisteredTool, given: unknown, { services, caller }: Invocation): Redactor {
  const redactor = getToolRedactor(tool, services);
  const names = [...(tool.definition.private ?? []), ...(tool.overlay.parts.ignored ?? [])];
  const values = isObject(given) ? names.flatMap((name) => collectTexts(given[name])) : [];
  for (const { tool: pinned, name, value } of listPins(tool.overlay, services).claimed) {
    const claim = findClaim(caller, value.claim);
    if (isPrivate(pinned, name, claim)) values.push(...collectTexts(claim));
  }
  return (values.length > 0 ? redactor.with([...new Set(values)]) : redactor).withListed(given);
}

const getToolRedactor = memoized(
  (tool: RegisteredTool, services: Services): Redactor =>
    getOverlayRedactor(tool.overlay, services).from(describeSource(tool)),
);

const listPins = memoized((overlay: LoadedOverlay, { registry, policy }: Services) => {
  const pins = registry.tools
    .filter((tool) => tool.overlay === overlay)
    .flatMap((tool) => [...policy.getConstraints(tool).pins].map(([name, { value }]) => ({ tool, name, value })));
  const claimed = pins.flatMap(({ value, ...pin }) => (isClaimReference(value) ? { ...pin, value } : []));
  return {
    fixed: pins.filter(({ value }) => !isClaimReference(value)),
    /** Each call looks at these, so one stands for all that are alike. */
    claimed: [
      ...new Map(
        claimed.map((pin) => [JSON.stringify([pin.name, pin.value, isPrivate(pin.tool, pin.name, '')]), pin]),
      ).values(),
    ],
  };
});

/** An upstream can echo only what it was sent, so a private pinned value is masked in its own overlay alone. */
const getOverlayRedactor = memoized((overlay: LoadedOverlay, services: Services): Redactor => {
  const { redactor } = services;
  const pins = listPins(overlay, services).fixed;
  const values = pins.flatMap(({ tool, name, value }) => (isPrivate(tool, name, value) ? collectTexts(value) : []));
  return redactor
    .with([...new Set(values)], overlay.definition.privateFields)
    .withListed(pins.map(({ name, value }) => ({ [name]: value })));
});

/** By the overlay's word, the spec's, or the same rules that would mask it in a result. */
function isPrivate({ definition }: RegisteredTool, name: string, value: unknown): boolean {
  if (definition.private?.includes(name) || definition.arguments[name]?.schema.format === 'password') return true;
  return (typeof value === 'string' || typeof value === 'number') && isSecretUnder(classifyName(name), value);
}

function describeSource({ name, definition, overlay }: RegisteredTool): Source {
  const operation = definition.getOperation?.();
  const origins = Object.entries(definition.result?.derived ?? {});
  return {
    name: operation?.name ?? name,
    path: operation?.path,
    secretFields: operation?.secretFields,
    base64Fields: operation?.base64Fields,
    origins: new Map(origins.map(([field, origin]) => [bareName(field), bareName(origin)])),
    takesBack: (field) => listPathParameters(overlay).has(field) || (field !== 'token' && isFilter(field, operation)),
  };
}

/** What an API puts in its paths is an id, since paths end up in logs. */
const listPathParameters = memoized(({ definition }: LoadedOverlay): Set<string> => {
  const keys = Object.keys(definition.api?.operations ?? {});
  return new Set(keys.flatMap((key) => key.match(/(?<=\{)[^}]+/g) ?? []).map(bareName));
});

/** A token that an operation gives, and takes again if it is offered, is a cursor or a version. */
function isFilter(field: string, operation: Operation | undefined): boolean {
  const isThatField = ([name, argument]: [string, Argument]): boolean =>
    argument.in === 'query' && !argument.required && bareName(name) === field;
  return field.endsWith('token') && Object.entries(operation?.arguments ?? {}).some(isThatField);
}

function collectTexts(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) {
    return Object.values(value).flatMap((item) => collectTexts(item));
  }
  // Upstreams trim what they echo.
  const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
  return text ? [text] : [];
}
