/** Applies an OpenAPI Overlay document, which we call a patch, and says which of its actions did nothing. */
import { isDeepStrictEqual } from 'node:util';
import { parse as parseJsonPath } from 'jsonpathly';
import format from 'openapi-format';
import { isObject, type JsonObject } from '../../src/common/json.js';
import { findOverrides, type Override } from './overrides.js';
import { located, parse, withPlaces } from './parse.js';
import type { SourceText } from './source.js';
import { SpecNode } from './spec-node.js';

export interface PatchOutcome {
  /** Each entry names an action's file, line and target. */
  readonly unmatched: readonly string[];
  /** The spec already says what these do. */
  readonly needless: readonly string[];
  readonly overrides: readonly Override[];
}

interface Action {
  readonly target: string;
  readonly update?: unknown;
  readonly remove?: true;
}

/** Changes `document` in place. */
export async function applyPatch(document: JsonObject, patch: SourceText): Promise<PatchOutcome> {
  const stated = structuredClone(document);
  const unmatched: string[] = [];
  const needless: string[] = [];
  await withPlaces(patch, async () => {
    for (const node of readActions(new SpecNode(await parse(patch)))) {
      const action = readAction(node);
      const note = (finding: string): Promise<string> =>
        located(patch, node.at('target').defect(`The action on ${action.target} ${finding}.`));
      const targets = format.resolveJsonPathValue(document, action.target);
      if (targets.length === 0) unmatched.push(await note('matches nothing'));
      else if (!action.remove && targets.every((target) => holds(target, action.update))) {
        needless.push(await note('is no longer needed'));
      } else await apply(document, action, targets);
    }
  });
  return { unmatched, needless, overrides: findOverrides(stated, document) };
}

function readActions(root: SpecNode): SpecNode[] {
  if (!/^1(\.0|$)/.test(String(root.at('overlay').value))) {
    throw root.at('overlay').defect('A patch is an OpenAPI Overlay 1.0 document, with "overlay: 1.0.0".');
  }
  if (!root.at('actions').exists) throw root.defect('A patch needs a list of "actions".');
  return root.at('actions').items();
}

function readAction(node: SpecNode): Action {
  const target = node.at('target').text;
  if (!target?.startsWith('$')) throw node.defect('An action needs a "target": a JSONPath that starts with $.');
  try {
    parseJsonPath(target);
  } catch {
    // Left to openapi-format, it would be logged, and then pass for a target that matches nothing.
    throw node
      .at('target')
      .defect(`${target} is not valid JSONPath. Check its brackets and quotes, as in $.paths['/items'].get.`);
  }
  if (node.at('remove').flag) return { target, remove: true };
  if (!node.at('update').exists) throw node.defect('An action needs "update" or "remove: true".');
  return { target, update: node.at('update').value };
}

async function apply(document: JsonObject, action: Action, targets: readonly unknown[]): Promise<void> {
  const { target, remove, update } = action;
  if (remove) {
    // Last first: the library removes list items by their first indexes, which go stale as the list shrinks.
    for (const { parent, key } of format.resolveJsonPath(document, target).reverse()) {
      if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else if (isObject(parent)) Reflect.deleteProperty(parent, String(key));
    }
    return;
  }
  // The standard appends an update to a list, which the library does only for an update that is a list.
  const appends = targets.every(Array.isArray) && !Array.isArray(update);
  const actions = [{ target, update: appends ? [update] : update }];
  await format.openapiOverlay(document, { overlaySet: { overlay: '1.0.0', actions } });
}

function holds(target: unknown, update: unknown): boolean {
  if (Array.isArray(target)) return [update].flat().every((item) => target.some((other) => holds(other, item)));
  if (!isObject(target) || !isObject(update)) return isDeepStrictEqual(target, update);
  return Object.entries(update).every(([key, value]) => Object.hasOwn(target, key) && holds(target[key], value));
}
