/** The step that puts the originals back into a write which holds masks, or refuses it. */
import { CallError } from '../common/errors.js';
import { isInexactNumber } from '../common/exact-json.js';
import { isObject, type JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { clip } from '../common/text.js';
import type { RequestInput } from '../http/connection.js';
import type { Operation } from '../openapi/operation.js';
import { encodePrefixed } from '../privacy/base64-text.js';
import { CUT, holdsMask, holdsText, NOT_UTF8, REPLACEMENT } from '../privacy/mask.js';
import { restoreNumbers } from '../privacy/restore/numbers.js';
import { differs, holdsMarker, IS_CUT, type Restored, restore, Unrestorable } from '../privacy/restore/restore.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { ToolArgument } from '../tools/tool.js';
import type { Invocation } from './invocation.js';
import { type Original, readOriginal } from './original.js';
import { isRefusal } from './record.js';
import { getAt } from './repair.js';
import { listBodyFields, toRequestInput } from './request-input.js';
import { loadValidation } from './validate.js';

export interface Edit {
  /** With their masks. */
  readonly args: JsonObject;
  /** With the originals, to be sent. */
  readonly restoredArgs: JsonObject;
  /** The resource as it is now, masked, in the form of the write's body. */
  readonly before: unknown;
  /** Why a person must approve it, whatever the policy says. */
  readonly concern?: string;
  /** Restores the same write from a new read. */
  repeat(): Promise<Edit>;
}

const VERSION = /^(?:sha|resourceVersion|_?e-?tag|@odata\.etag|_rev|last_commit_id|lock_version)$/i;
const LONGEST_CAUSE = 400;
/** Each costs a search of the whole answer. */
const MOST_SECRETS = 1000;
/** Leaving a field out would erase it on many servers, so that is never the advice. */
const ADVICE =
  'Read the resource again, and change only fields and lines that hold no mask. Keep each mask where it stands, since ' +
  'leaving it out may erase the value. To change a masked value, ask the user for it.';
const GIVE_THE_VALUE = 'Give the real value or the whole text in its place. If you do not have it, ask the user.';
const JOIN_THE_PARTS = 'Read the omitted parts, and join them without that marker.';
const ASK_THE_USER = 'Ask the user to make this change.';
const LOST_BYTES = 'Ask the user what stands there, and write that in its place.';
/** The statuses of a URL at which nobody with these credentials has read anything. */
const UNREADABLE = [400, 401, 403, 404, 405, 410];

export async function restoreEdit(tool: RegisteredTool, given: JsonObject, invocation: Invocation): Promise<Edit> {
  const { definition } = tool;
  const { services } = invocation;
  const operation = definition.getOperation?.();
  if (!operation || definition.effect === 'read' || definition.effect === 'spend')
    throw refuse(given, 'This tool cannot put the original back.', GIVE_THE_VALUE);

  const { stated, input, toArguments } = layOut(tool, operation, given, invocation);
  const { body, ...parameters } = stated;
  if (!holdsMask(body) || holdsMask(parameters)) throw refuse(given, 'Only a mask in the body can be restored.');

  const original = await readOriginal(tool, input, invocation).catch((error: unknown) => {
    if (!(error instanceof CallError) || error.code === 'APPROVAL_REQUIRED' || error.code === 'CANCELLED') throw error;
    throw refuse(given, `Reading the original failed with ${error.code}: ${clip(error.message, LONGEST_CAUSE)}`);
  });
  if (!original) throw refuse(given, 'No tool that you may call reads this URL, so the original is not known.');
  const version = findOtherVersion(input, original);
  if (version) throw refuse(given, `"${version}" names another version than the one that the upstream has now.`);

  const { value, secrets, newOrigins, before } = refuseUnrestorable(given, () =>
    restoreBody(body, original, operation),
  );
  if (secrets.length > MOST_SECRETS) throw toRefusal(`One write can keep at most ${MOST_SECRETS} masked values.`);
  // The answer, or an error, may repeat them under any name.
  invocation.redactor = invocation.redactor.with(secrets);
  const restored = toArguments(value);
  const { args: restoredArgs } = (await loadValidation(tool, services))(restored, invocation.caller);
  await refuseOtherUrl(tool, restoredArgs, original, invocation);

  const args = mapValues(restoredArgs, (sent, key) => (holdsMask(given[key]) ? encodePrefixed(given[key]) : sent));
  const origins = invocation.redactor.data(newOrigins.join(', ')).value;
  const concern = `It keeps masked secrets, and points a URL at another origin: ${clip(String(origins), LONGEST_CAUSE)}.`;
  return {
    args,
    restoredArgs,
    before,
    concern: newOrigins.length > 0 ? concern : undefined,
    repeat: () => restoreEdit(tool, given, invocation),
  };
}

/**
 * For a write without masks that may repeat a long number as the string that it was shown as, or a text that lost bytes.
 * Nothing where it can go as it is, since the agent cannot have read it at this URL.
 */
export async function restoreValues(
  tool: RegisteredTool,
  given: JsonObject,
  invocation: Invocation,
): Promise<JsonObject | undefined> {
  const { definition } = tool;
  const operation = definition.getOperation?.();
  if (!operation || definition.effect === 'read' || definition.effect === 'spend') return undefined;
  const { stated, input, toArguments } = layOut(tool, operation, given, invocation);
  const isUntyped = ([name, { inBody, schema }]: [string, ToolArgument]): boolean =>
    inBody === true && holdsUntypedNumber(given[name], schema);
  if (!holdsMarker(stated.body, REPLACEMENT) && !Object.entries(definition.arguments).some(isUntyped)) return undefined;

  const original = await readOriginal(tool, input, invocation).catch((error: unknown) => {
    if (!(error instanceof CallError) || error.code === 'APPROVAL_REQUIRED' || error.code === 'CANCELLED') throw error;
    const isForbidden = isRefusal(error) && error.code !== 'RATE_LIMITED';
    if (isForbidden || UNREADABLE.includes(error.status ?? 0)) return undefined;
    const cause = `A value may not be as it was read, and reading the original failed with ${error.code}.`;
    throw toRefusal(cause, 'Repeat the call once the resource can be read.');
  });
  return (
    original && toArguments(refuseUnrestorable(given, () => restoreExactly(encodePrefixed(stated.body), original)))
  );
}

/** Where the schema names one type, validation settles whether digits are a number or a string. */
function holdsUntypedNumber(value: unknown, schema: unknown): boolean {
  if (typeof value === 'string') return isInexactNumber(value) && typeof getAt(schema, ['type']) !== 'string';
  if (Array.isArray(value)) return value.some((item) => holdsUntypedNumber(item, getAt(schema, ['items'])));
  const members = isObject(value) ? Object.entries(value) : [];
  return members.some(([key, member]) => holdsUntypedNumber(member, getAt(schema, ['properties', key])));
}

interface Layout {
  /** The arguments in the places where they travel. */
  readonly stated: RequestInput;
  /** With the operator's pins too. */
  readonly input: RequestInput;
  /** The arguments that send this body in place of the stated one. */
  toArguments(body: unknown): JsonObject;
}

function layOut(tool: RegisteredTool, operation: Operation, given: JsonObject, { services }: Invocation): Layout {
  const names = new Map(Object.keys(operation.arguments).map((name) => [tool.definition.rename?.[name] ?? name, name]));
  const toInput = (args: JsonObject): RequestInput =>
    toRequestInput(operation, Object.fromEntries(Object.entries(args).map(([key, value]) => [names.get(key), value])));
  const pins = [...services.policy.getConstraints(tool).pins].map(([name, { value }]) => [name, value]);
  return {
    stated: toInput(given),
    input: toInput({ ...given, ...Object.fromEntries(pins) }),
    toArguments: (body) => mapValues(given, (written, key) => pickArgument(body, written, names.get(key), operation)),
  };
}

function restoreExactly(body: unknown, { hasLostBytes, parseExactly }: Original): unknown {
  if (hasLostBytes && holdsMarker(body, REPLACEMENT))
    throw toRefusal(`${REPLACEMENT} stands for bytes that are not valid text, and they would be lost.`, LOST_BYTES);
  return holdsText(body, isInexactNumber) ? restoreNumbers(body, parseExactly()) : body;
}

function refuseUnrestorable<Value>(given: JsonObject, run: () => Value): Value {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof Unrestorable)) throw error;
    const advice = error.message.includes(IS_CUT) ? JOIN_THE_PARTS : holdsMask(given) ? ADVICE : ASK_THE_USER;
    throw refuseTranscoded(given) ?? toRefusal(error.message, advice);
  }
}

function restoreBody(body: unknown, original: Original, operation: Operation): Restored {
  const { resource, mask } = original;
  /** A write may erase what it could state and does not, unless it is a PATCH. */
  function complete(value: unknown): unknown {
    if (!isObject(value) || !isObject(resource)) return value;
    const stated = operation.method === 'PATCH' ? [] : listBodyFields(operation);
    return { ...Object.fromEntries(Object.entries(resource).filter(([key]) => !stated.includes(key))), ...value };
  }
  const restored = restore(body, resource, mask, complete);
  return { ...restored, value: restoreExactly(restored.value, original) };
}

/** The part of the restored body that stands for one argument. */
function pickArgument(body: unknown, written: unknown, name: string | undefined, operation: Operation): unknown {
  const argument = name === undefined ? undefined : operation.arguments[name];
  if (argument?.in === 'payload') return body;
  if (argument?.in === 'body' && isObject(body)) return body[argument.wireName ?? name ?? ''];
  if (argument?.in === 'otherFields' && isObject(body) && isObject(written))
    return mapValues(written, (_, key) => body[key]);
  return encodePrefixed(written);
}

function findOtherVersion({ body, query, header }: RequestInput, { resource, etag }: Original): string | undefined {
  const listVersions = (holder: unknown): [string, unknown][] =>
    (isObject(holder) ? [holder, holder.metadata] : [])
      .flatMap((place) => (isObject(place) ? Object.entries(place) : []))
      .filter(([key]) => VERSION.test(key));
  const current = new Map(listVersions(resource));
  const tags = [etag, ...[...current].flatMap(([key, value]) => (/tag$/i.test(key) ? [value] : []))].map(toBareTag);
  const isOtherTag = (value: unknown): boolean => Boolean(value) && value !== '*' && !tags.includes(toBareTag(value));
  const stated = [...listVersions(body), ...listVersions(query), ...Object.entries(header ?? {})];
  return stated.find(([key, value]) =>
    /^if-match$|^\W?(?:odata\.|_)?e-?tag$/i.test(key) ? isOtherTag(value) : differs(value, current.get(key)),
  )?.[0];
}

function toBareTag(tag: unknown): string {
  return String(tag).replace(/^W\/|"/g, '');
}

/** A redirect, a pin or a tool's own lookup may have led the read elsewhere. */
async function refuseOtherUrl(
  { definition }: RegisteredTool,
  args: JsonObject,
  { url }: Original,
  invocation: Invocation,
): Promise<void> {
  const call = await definition.plan?.(args, invocation);
  const request = call && invocation.planRequest(call).request;
  if (!request || url?.split('?')[0] !== request.origin + request.path)
    throw toRefusal('The original was read at another URL than the one that this call writes.');
}

function refuse(given: JsonObject, cause: string, advice?: string): CallError {
  const refusal = holdsMarker(given, CUT)
    ? toRefusal(`An argument ${IS_CUT}.`, JOIN_THE_PARTS)
    : toRefusal(`An argument holds a mask. ${cause}`, advice);
  return refuseTranscoded(given) ?? refusal;
}

function refuseTranscoded(given: JsonObject): CallError | undefined {
  const cause = `An argument holds ${NOT_UTF8}, so the text would be stored with other bytes than it has now.`;
  const advice =
    'Ask the user to make this change, or whether it may be stored as UTF-8. If it may, leave the marker out.';
  return holdsMarker(given, NOT_UTF8) ? toRefusal(cause, advice) : undefined;
}

function toRefusal(cause: string, advice = ADVICE): CallError {
  return new CallError('MASKED_VALUE', `${cause} Nothing was sent. ${advice}`);
}
