/** The one decision on a call. What does not depend on the call is worked out once for each tool. */
import type { Caller } from '../auth/caller.js';
import type { JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import type { RegisteredTool, Registry } from '../tools/registry.js';
import { selectConstraints, type ToolConstraints } from './constraints.js';
import { decide, type Verdict } from './rules.js';
import { indexRules } from './selector.js';
import type { PolicyOptions } from './settings.js';

export interface PolicyCall {
  readonly tool: RegisteredTool;
  /** Validated, and with the pinned ones. */
  readonly args: JsonObject;
  readonly caller: Caller;
}

export interface Policy {
  /** Why this caller can never call the tool, if so. Such a tool is not listed or found. */
  findBlock(tool: RegisteredTool, caller: Caller, parent?: RegisteredTool): string | undefined;
  decide(call: PolicyCall): Promise<Verdict>;
  /** The decision as far as it is known with no call, for the operator to read. */
  explain(tool: RegisteredTool): Verdict;
  getConstraints(tool: RegisteredTool): ToolConstraints;
}

const DELEGATED: Verdict = { decision: 'allow', reason: 'each operation has its own' };

export function createPolicy(options: PolicyOptions, registry: Registry): Policy {
  const { only, publicBy } = options;
  const findRules = indexRules(options.rules);
  const findAll = (names: readonly (string | undefined)[]): RegisteredTool[] =>
    names.flatMap((name) => (name && registry.findPrefixed(name)) || []);

  function decideAlone({ prefixedName: name, definition, overlay }: RegisteredTool): Verdict {
    const { effect, approval } = definition;
    const { writesBlocked } = overlay.parts;
    if (publicBy && definition.personal) return { decision: 'deny', reason: publicBy };
    if (writesBlocked && effect !== 'read') return { decision: 'deny', reason: writesBlocked };
    return decide({ name, effect, approval }, { ...options, rules: findRules(name) });
  }

  // A preview only reads, so it shares its write's block and not its approval.
  const decideWithOthers = memoized((tool: RegisteredTool): Verdict => {
    if (tool.definition.delegates) return DELEGATED;
    const own = decideAlone(tool);
    const withRequired = [own, ...findAll(tool.definition.requires ?? []).map(decideAlone)];
    const block = [...withRequired, ...findAll([tool.partner]).map(decideAlone)].find(
      ({ decision }) => decision === 'deny',
    );
    return block ?? withRequired.find(({ decision }) => decision === 'ask') ?? own;
  });

  const explain = memoized((tool: RegisteredTool): Verdict => {
    const isChosen = ({ prefixedName, name }: RegisteredTool): boolean =>
      only?.tools.matches(prefixedName, name) === true;
    const isLeftOut = only && !tool.definition.delegates && ![tool, ...findAll([tool.partner])].some(isChosen);
    return isLeftOut ? { decision: 'deny', reason: only.origin } : decideWithOthers(tool);
  });

  return {
    explain,
    findBlock(tool, _caller, parent) {
      // To choose a tool with `--tools` is to let it use those that it requires.
      const isRequired = parent?.definition.requires?.includes(tool.prefixedName);
      const { decision, reason } = isRequired ? decideWithOthers(tool) : explain(tool);
      return decision === 'deny' ? reason : undefined;
    },
    decide: async ({ tool }) => decideWithOthers(tool),
    getConstraints: memoized((tool: RegisteredTool) =>
      selectConstraints(tool, tool.definition.delegates ? { pins: [], allowances: [] } : options),
    ),
  };
}
