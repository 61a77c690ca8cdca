/** The one decision on a call. What does not depend on the call is worked out once for each tool. */
import type { Caller } from '../common/caller.js';
import type { JsonObject } from '../common/json.js';
import { lazy, memoized } from '../common/lazy.js';
import type { Store } from '../store/store.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool, Registry } from '../tools/registry.js';
import { checkPolicy } from './check.js';
import type { Facts } from './condition.js';
import { bindConstraints, findPlace, isPin, type ToolConstraints } from './constraints.js';
import { CallHistory } from './history.js';
import { describeLimit, type Limit } from './limits.js';
import { applyRules, dependsOnCall, describeRule, type Rule, type Verdict } from './rules.js';
import { createScope, type Scope } from './scope.js';
import { indexSelections, namesExactly } from './selector.js';
import type { PolicyOptions } from './settings.js';

export interface PolicyCall {
  readonly tool: RegisteredTool;
  /** Validated, and with the pinned ones. */
  readonly args: JsonObject;
  readonly caller: Caller;
  /** Stands for the client's connection, where there is a lasting one. */
  readonly connection?: object;
  /** The request's decoded path below the base URL. Empty for a hand-written tool. */
  findPath(): string | Promise<string>;
}

export interface Policy {
  /** Why this caller can never call the tool, if so. Such a tool is not listed or found. */
  findBlock(tool: RegisteredTool, caller?: Caller, parent?: RegisteredTool): string | undefined;
  decide(call: PolicyCall): Promise<Verdict>;
  /** Notes a call that is about to be made, for the rules that apply after it. */
  remember(call: PolicyCall): Promise<void> | undefined;
  /** For the operator: the decision where no condition holds, and all that may change it for one call. */
  explain(tool: RegisteredTool): Verdict & { readonly dependsOn?: readonly string[]; readonly mayAsk?: boolean };
  getConstraints(tool: RegisteredTool): ToolConstraints;
  getLimits(tool: RegisteredTool): readonly Limit[];
  getScope(overlay: LoadedOverlay): Scope | undefined;
}

interface PolicyParts {
  readonly registry: Registry;
  readonly store: Store;
  /** With the tools of unserved overlays too, since one policy file may serve several set-ups. */
  listKnownTools(): readonly RegisteredTool[];
}

const DELEGATED: Verdict = { decision: 'allow', reason: 'each operation has its own' };

/** Throws a `ConfigError` for a policy that could not do what it says. */
export function createPolicy(options: PolicyOptions, { registry, store, listKnownTools }: PolicyParts): Policy {
  const { only, publicBy, readOnlyBy, unattendedBy, constraints } = options;
  const conditions = checkPolicy(options, lazy(listKnownTools));
  const history = new CallHistory(
    store,
    options.rules.flatMap(({ after }) => after ?? []),
  );
  const scopes = new Map(
    registry.overlays.map((overlay) => [overlay, overlay.parts.scope && createScope(overlay.parts.scope, overlay)]),
  );
  const unlessDelegating = <Entry>(find: (tool: RegisteredTool) => Entry[]): ((tool: RegisteredTool) => Entry[]) =>
    memoized((tool: RegisteredTool) => (tool.definition.delegates ? [] : find(tool)));
  const getRules = unlessDelegating(indexSelections(options.rules));
  const getLimits = unlessDelegating(indexSelections(options.limits));
  const findAll = (names: readonly (string | undefined)[] = []): RegisteredTool[] =>
    names.flatMap((name) => (name && registry.findPrefixed(name)) || []);

  /** A flag, a setting or a constraint that blocks the tool whatever the rules say. */
  function findBar(tool: RegisteredTool): string | undefined {
    const { definition, overlay } = tool;
    const writes = definition.effect !== 'read';
    const scope = scopes.get(overlay);
    const operation = scope?.limits(writes) ? definition.getOperation?.() : undefined;
    if (publicBy && definition.personal) return publicBy;
    if (definition.blockedBy) return definition.blockedBy;
    if (writes && (overlay.parts.writesBlocked || readOnlyBy)) return overlay.parts.writesBlocked || readOnlyBy;
    if (operation && !scope?.mayAdmit(operation, writes)) return scope?.reason;
    return findUnboundGlob(tool, getRules(tool));
  }

  /** A write that has none of the arguments which a glob's allowed values limit would be limited by nothing, unless one of `rules` names it. */
  function findUnboundGlob(tool: RegisteredTool, rules: readonly Rule[]): string | undefined {
    if (constraints.length === 0 || tool.definition.effect === 'read' || tool.definition.delegates) return undefined;
    if (rules.some((rule) => rule.decision !== 'deny' && namesExactly(rule, tool))) return undefined;
    const allowances = constraints.filter((constraint) => !isPin(constraint) && constraint.tools.matches(tool));
    const isBound = (glob: string | undefined): boolean =>
      allowances.some((allowance) => allowance.tools.patterns[0] === glob && findPlace(tool, allowance));
    const unbound = allowances.find(
      (allowance) => !namesExactly(allowance, tool) && !isBound(allowance.tools.patterns[0]),
    );
    return unbound && `${unbound.origin} limits "${unbound.path}", which this write does not take`;
  }

  const decideAlone = memoized((tool: RegisteredTool): Verdict => {
    if (tool.definition.delegates) return DELEGATED;
    const bar = findBar(tool);
    if (bar !== undefined) return { decision: 'deny', reason: bar };
    return applyRules(
      tool,
      getRules(tool).filter((rule) => !dependsOnCall(rule)),
      unattendedBy,
    );
  });

  /** With what it takes on from the tools that it requires. A preview only reads, so it shares its write's block alone. */
  function inherit(tool: RegisteredTool, own: Verdict): Verdict {
    const { definition, partner } = tool;
    if (!definition.requires && !partner) return own;
    const withRequired = [own, ...findAll(definition.requires).map(decideAlone)];
    const block = [...withRequired, ...findAll([partner]).map(decideAlone)].find(({ decision }) => decision === 'deny');
    return block ?? withRequired.find(({ decision }) => decision === 'ask') ?? own;
  }

  const decideForAnyCall = memoized((tool: RegisteredTool) => inherit(tool, decideAlone(tool)));

  function findExclusion(tool: RegisteredTool): string | undefined {
    if (!only || tool.definition.delegates) return undefined;
    return [tool, ...findAll([tool.partner])].some((one) => only.tools.matches(one, one.name))
      ? undefined
      : only.origin;
  }

  /** The denials that may follow from who calls alone. */
  const getCallerRules = memoized((tool: RegisteredTool) =>
    [tool, ...findAll([tool.partner, ...(tool.definition.requires ?? [])])].flatMap((subject) =>
      getRules(subject).flatMap((rule) => {
        const covers = rule.decision === 'deny' && !rule.after && conditions.get(rule)?.coversEveryCall;
        return covers ? [{ subject, covers, rule }] : [];
      }),
    ),
  );

  function findBlock(tool: RegisteredTool, caller?: Caller, parent?: RegisteredTool): string | undefined {
    // To choose a tool with `--tools` is to let it use those that it requires.
    const exclusion = parent?.definition.requires?.includes(tool.prefixedName) ? undefined : findExclusion(tool);
    const { decision, reason } = decideForAnyCall(tool);
    if (exclusion || decision === 'deny') return exclusion ?? reason;
    if (!caller || conditions.size === 0) return undefined;
    return getCallerRules(tool).find(({ subject, covers }) => covers(gatherFacts(subject, caller)))?.rule.origin;
  }

  async function decide(call: PolicyCall): Promise<Verdict> {
    const { tool, caller, args } = call;
    const rules = getRules(tool);
    const usual = decideForAnyCall(tool);
    if (usual.decision === 'deny' || !rules.some(dependsOnCall)) return usual;

    const path = rules.some((rule) => conditions.get(rule)?.usesPath) ? await call.findPath() : '';
    const facts = gatherFacts(tool, caller, args, path);
    const applying: Rule[] = [];
    for (const rule of rules) {
      // Whatever cannot be told counts against the call.
      const inDoubt = rule.decision !== 'allow';
      const condition = conditions.get(rule);
      if (condition && !(inDoubt ? condition.mayHold(facts) : condition.holds(facts))) continue;
      if (!rule.after || (await history.hasCalled(rule.after, call).catch(() => inDoubt))) applying.push(rule);
    }
    // A rule that names such a write lets through only the calls that it applies to.
    const bar = findUnboundGlob(tool, applying);
    if (bar !== undefined) return { decision: 'deny', reason: bar };
    const verdict = inherit(tool, applyRules(tool, applying, unattendedBy));
    const denial = applying.find(({ decision }) => decision === 'deny');
    const missing = denial && findMissing(denial, args);
    return missing
      ? { ...verdict, advice: `Its condition reads "${missing}", which this call does not give.` }
      : verdict;
  }

  function findMissing(rule: Rule, args: JsonObject): string | undefined {
    return conditions.get(rule)?.needs.find((name) => !Object.hasOwn(args, name));
  }

  const getConstraints = memoized((tool: RegisteredTool) =>
    bindConstraints(tool, tool.definition.delegates ? [] : constraints, findAll([tool.partner])[0]),
  );

  function explain(tool: RegisteredTool): ReturnType<Policy['explain']> {
    const block = findBlock(tool);
    if (block !== undefined) return { decision: 'deny', reason: block };
    const scope = scopes.get(tool.overlay);
    const describe = (rule: Rule): string => {
      const missing = findMissing(rule, tool.definition.arguments);
      return (
        describeRule(rule) + (missing ? `, which fails for want of "${missing}" and so counts against the call` : '')
      );
    };
    const dependsOn = [
      ...getRules(tool).filter(dependsOnCall).map(describe),
      ...(scope?.limits(tool.definition.effect !== 'read') ? [scope.reason] : []),
      ...(constraints.length > 0 ? [...getConstraints(tool).required].map((name) => `the value of ${name}`) : []),
      ...getLimits(tool).map((limit) => `${describeLimit(limit)} (${limit.origin})`),
    ];
    const bar = findUnboundGlob(
      tool,
      getRules(tool).filter((rule) => !dependsOnCall(rule)),
    );
    const usual: Verdict = bar === undefined ? decideForAnyCall(tool) : { decision: 'deny', reason: bar };
    const mayAsk = usual.decision === 'allow' && getRules(tool).some(({ decision }) => decision === 'ask');
    return { ...usual, ...(dependsOn.length > 0 && { dependsOn }), ...(mayAsk && { mayAsk }) };
  }

  return {
    findBlock,
    decide,
    remember: (call) => history.remember(call),
    explain,
    getConstraints,
    getLimits,
    getScope: (overlay) => scopes.get(overlay),
  };
}

function gatherFacts(
  { prefixedName, definition }: RegisteredTool,
  caller: Caller,
  args: JsonObject = {},
  path = '',
): Facts {
  return {
    tool: prefixedName,
    effect: definition.effect,
    method: definition.getOperation?.().method ?? '',
    caller,
    args,
    path,
  };
}
