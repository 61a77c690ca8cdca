/** Who sees what: every tool of the served overlays, under its served name, with the decision on it. */
import { CallError, ConfigError } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { clip } from '../common/text.js';
import { decide, type Policy, type Selector, type Verdict } from '../policy/rules.js';
import { indexRules } from '../policy/selector.js';
import type { Overlay, OverlayParts } from './overlay.js';
import type { Tool } from './tool.js';

/** An overlay that has been given its settings. */
export interface Mount {
  readonly overlay: Overlay;
  readonly parts: OverlayParts<Tool>;
  readonly baseUrl: string;
}

export interface Exposure extends Policy {
  /** Only these tools are served. */
  readonly only?: { readonly tools: Selector; readonly origin: string };
  /** The flag or setting that leaves out whatever uses the wallet. */
  readonly publicBy?: string;
}

export interface Member {
  /** As clients see it. */
  readonly name: string;
  /** As rules see it, whatever is served. */
  readonly prefixedName: string;
  /** The prefixed name of the other half of a preview and its write. */
  readonly partner?: string;
  readonly tool: Tool;
  readonly mount: Mount;
  /** Turns the name of a tool of the same overlay, or any prefixed name, into the served one. */
  nameOf(tool: string): string;
}

export interface Entry extends Member {
  readonly verdict: Verdict;
}

export function catalogueOf(mounts: readonly Mount[], exposure: Exposure): Entry[] {
  const members = membersOf(mounts);
  const rulesFor = indexRules(exposure.rules);
  const verdictOf = (member: Member): Verdict =>
    ownVerdict(member, { ...exposure, rules: rulesFor(member.prefixedName) });
  // A preview only reads, so it shares its write's block and not its approval.
  const ruled = (member: Member): Verdict => {
    const verdictsOf = (names: readonly string[]): Verdict[] =>
      names.flatMap((name) => members.get(name) ?? []).map(verdictOf);
    const own = verdictOf(member);
    const withRelied = [own, ...verdictsOf(member.tool.requires ?? [])];
    const block = [...withRelied, ...verdictsOf(member.partner ? [member.partner] : [])].find(
      ({ decision }) => decision === 'deny',
    );
    return block ?? withRelied.find(({ decision }) => decision === 'ask') ?? own;
  };
  const { only } = exposure;
  const isChosen = (member: Member | undefined): boolean =>
    member !== undefined && only?.tools.matches(member.prefixedName, member.name) === true;

  return [...members.values()]
    .filter(({ tool }) => tool.requires?.every((name) => members.has(name)) ?? true)
    .map((member): Entry => {
      const isLeftOut = only && !isChosen(member) && !isChosen(members.get(member.partner ?? ''));
      return { ...member, verdict: isLeftOut ? { decision: 'deny', reason: only.origin } : ruled(member) };
    });
}

function ownVerdict({ prefixedName, tool, mount }: Member, exposure: Exposure): Verdict {
  const { writesBlocked } = mount.parts;
  if (exposure.publicBy && tool.usesWallet) return { decision: 'deny', reason: exposure.publicBy };
  if (writesBlocked && tool.effect !== 'read') return { decision: 'deny', reason: writesBlocked };
  return decide({ name: prefixedName, effect: tool.effect, approval: tool.approval }, exposure);
}

/** By prefixed name. The prefixes show only when several upstreams are served. */
export function membersOf(mounts: readonly Mount[]): Map<string, Member> {
  const showsPrefixes = mounts.filter(({ overlay }) => overlay.api).length > 1;
  const members = new Map<string, Member>();
  for (const mount of mounts) {
    const { prefix = '' } = mount.overlay;
    const nameOf = (tool: string): string =>
      members.get(Object.hasOwn(mount.parts.tools, tool) ? prefix + tool : tool)?.name ?? tool;
    const tools = Object.entries(mount.parts.tools);
    const previewOf = new Map(tools.map(([name, tool]) => [tool.previews, name]));
    for (const [name, tool] of tools) {
      const prefixedName = prefix + name;
      if (members.has(prefixedName)) {
        throw new ConfigError(`Two overlays have a tool "${prefixedName}". Give "${mount.overlay.name}" a prefix.`);
      }
      const partner = tool.previews ?? previewOf.get(name);
      const served = showsPrefixes ? prefixedName : name;
      members.set(prefixedName, {
        name: served,
        prefixedName,
        partner: partner && prefix + partner,
        tool,
        mount,
        nameOf,
      });
    }
  }
  return members;
}

export function isExposed({ verdict }: Entry): boolean {
  return verdict.decision !== 'deny';
}

/** The entry that a call may go on with. */
export function exposedEntry(entries: ReadonlyMap<string, Entry>, name: string): Entry {
  const entry = entries.get(name);
  if (!entry) {
    const known = [...entries.values()].filter(isExposed).map((other) => other.name);
    throw new CallError('UNKNOWN_TOOL', `There is no tool "${clip(name, 80)}".${suggestion(name, known)}`);
  }
  if (isExposed(entry)) return entry;
  const reason = `The operator has blocked ${entry.name} (${entry.verdict.reason}).`;
  throw new CallError('WRITE_BLOCKED', `${reason} Nothing was sent. Tell the user; only the operator can lift this.`);
}
