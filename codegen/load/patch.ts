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
      const action = readAction(node, document);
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
  if (!/^1(\.[01](\.|$)|$)/.test(String(root.at('overlay').value))) {
    throw root.at('overlay').defect('A patch is an OpenAPI Overlay 1.0 or 1.1 document, with "overlay: 1.1.0".');
  }
  if (!root.at('actions').exists) throw root.defect('A patch needs a list of "actions".');
  return root.at('actions').items();
}

function readAction(node: SpecNode, document: JsonObject): Action {
  const target = readJsonPath(node, 'target');
  if (node.at('remove').flag) return { target, remove: true };
  if (node.at('update').exists === node.at('copy').exists) {
    throw node.defect('An action needs one of "update", "copy" and "remove: true".');
  }
  if (node.at('update').exists) return { target, update: node.at('update').value };
  const sources = format.resolveJsonPathValue(document, readJsonPath(node, 'copy'));
  if (sources.length !== 1) throw node.at('copy').defect(`"copy" must match one place, and matches ${sources.length}.`);
  return { target, update: structuredClone(sources[0]) };
}

function readJsonPath(action: SpecNode, key: 'target' | 'copy'): string {
  const path = action.at(key).text;
  if (!path?.startsWith('$')) throw action.defect(`An action needs a "${key}": a JSONPath that starts with $.`);
  try {
    parseJsonPath(path);
  } catch {
    // Left to openapi-format, it would be logged, and then pass for a path that matches nothing.
    throw action
      .at(key)
      .defect(`${path} is not valid JSONPath. Check its brackets and quotes, as in $.paths['/items'].get.`);
  }
  return path;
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
