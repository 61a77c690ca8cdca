/** Arguments may repeat what a result showed. Before they are validated, texts are encoded again and masks restored. */

import { isInexactNumber, parseExactJson } from '../common/exact-json.js';
import { isObject, type JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { invalid } from '../http/failures.js';
import { toObjectSchema } from '../policy/schema-places.js';
import { encodePrefixed, hasPrefix, mentionsPrefix } from '../privacy/base64-text.js';
import { holdsMask, holdsText, REPLACEMENT } from '../privacy/mask.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Tool } from '../tools/tool.js';
import type { Invocation } from './invocation.js';
import { getAt } from './repair.js';
import type { Edit } from './restore.js';
import { getInputs, loadValidation } from './validate.js';

interface Accepted {
  /** Any masks are still in them. The policy, a person and the store see these alone. */
  readonly args: JsonObject;
  readonly view: JsonObject;
  readonly edit?: Edit;
}

export async function accept(tool: RegisteredTool, given: unknown, invocation: Invocation): Promise<Accepted> {
  const { definition } = tool;
  const validateFor = await loadValidation(tool, invocation.services);
  const validate = (args: unknown): Accepted => validateFor(args, invocation.caller);
  if (definition.delegates || !isObject(given)) return validate(given);
  const mayStore = (definition.effect !== 'read' || definition.previews) && !invocation.session.isDryRun;
  const isEdit = mayStore && holdsMask(given);
  const isInDoubt = (text: string): boolean => text.includes(REPLACEMENT) || isInexactNumber(text);
  const mayBeInexact = mayStore && holdsText(given, isInDoubt);
  if (!isEdit && !mayBeInexact && !holdsText(given, mentionsPrefix)) return validate(given);

  const written = unquoteArguments(definition, given);
  refuseUndeclaredBase64(definition, written);
  // An argument that does not exist is the first thing to mend, and is worth no read.
  const { shown, hidden } = getInputs(tool, invocation.services);
  const isMisnamed = Object.keys(given).some((name) => !Object.hasOwn(shown, name) && !hidden.has(name));
  if (!(isEdit || mayBeInexact) || isMisnamed) return validate(encodePrefixed(written));
  const { restoreEdit, restoreValues } = await import('./restore.js');
  if (!isEdit) {
    // Nor is a call that is invalid worth one.
    const accepted = validate(encodePrefixed(written));
    const restored = await restoreValues(tool, written, invocation);
    return restored ? validate(restored) : accepted;
  }
  const edit = await restoreEdit(tool, written, invocation);
  return { args: edit.args, view: {}, edit };
}

/** Models quote their JSON. Validation would mend that, but too late for the masks and prefixes inside. */
function unquoteArguments(tool: Tool, given: JsonObject): JsonObject {
  return mapValues(given, (value, name) => {
    const type = tool.arguments[name]?.schema.type;
    if (typeof value !== 'string' || (type !== 'object' && type !== 'array')) return value;
    try {
      return /^\s*[[{]/.test(value) ? parseExactJson(value) : value;
    } catch {
      return value;
    }
  });
}

/** An API that takes a file as text unless it is told otherwise would store the base64 itself. */
function refuseUndeclaredBase64(tool: Tool, given: JsonObject): void {
  function check(value: unknown, schema: unknown): void {
    if (Array.isArray(value)) for (const item of value) check(item, getAt(schema, ['items']));
    const properties = getAt(schema, ['properties']);
    if (!isObject(value) || !isObject(properties)) return;
    const isEncoded = Object.values(value).some((member) => typeof member === 'string' && hasPrefix(member));
    const offersBase64 = /base64/i.test(JSON.stringify(properties.encoding ?? ''));
    if (isEncoded && offersBase64 && !/^base64/i.test(String(value.encoding)))
      throw invalid('Text with a base64 prefix is sent as base64. Set "encoding" to say so, or leave the prefix out.');
    for (const [key, member] of Object.entries(value)) check(member, getAt(properties, [key]));
  }
  check(given, toObjectSchema(tool));
}
