/** Puts overlays, settings, sandbox and policy together into the gate that every interface serves. */

import { type AuditEvent, createAuditor } from '../audit/audit-log.js';
import { ConfigError } from '../common/errors.js';
import { lazy } from '../common/lazy.js';
import type { Fetch } from '../http/connection.js';
import { httpSettings } from '../mcp/http-settings.js';
import type { Surroundings, Upstream } from '../pipeline/invocation.js';
import { createRedactor } from '../privacy/redactor.js';
import { generalSettings } from '../settings/general.js';
import { openState } from '../store/state.js';
import { catalogueOf, type Entry, isExposed, type Member, type Mount, membersOf } from '../tools/catalogue.js';
import { constrains } from '../tools/constraints.js';
import { createGate } from '../tools/create-gate.js';
import { formOf } from '../tools/form.js';
import { checkPolicy } from '../tools/policy-check.js';
import type { ToolServer } from '../tools/tool-server.js';
import { type Config, getStateDir, knownOverlays, withSpec } from './config.js';
import { mountOf, standIns, upstreamOf } from './mounting.js';
import { constraintsOf, exposureOf } from './operator-policy.js';
import { servedOverlays } from './selection.js';

/** What a program can give and a file cannot. */
export interface Hooks {
  /** Sends every request to an upstream. */
  readonly fetch?: Fetch;
  /** Gets one line for each call: tool, outcome, status and duration. */
  readonly log?: (line: string) => unknown;
  /** Gets the audit event of each call. */
  readonly audit?: (event: AuditEvent) => unknown;
}

export interface App {
  readonly gate: ToolServer;
  /** Every tool of the served overlays, blocked ones included. */
  readonly catalogue: readonly Entry[];
  readonly mounts: readonly Mount[];
  readonly surroundings: Surroundings;
  /** Rejects when a pinned value is not valid. It loads validators, so it is apart from the other checks. */
  checkPins(): Promise<void>;
}

const SANDBOX_NOTICE = 'Sandbox: this is a rehearsal on made-up data. Nothing real was read, sent or paid.';

/** With `verbatim`, a success is shown exactly as the upstream gave it. */
export function assemble(setup: Config, hooks: Hooks = {}, { verbatim = false } = {}): App {
  const { settings } = setup;
  const sandbox = settings.get(generalSettings.sandbox) ? standIns() : undefined;
  const mounts = servedOverlays(setup).map((overlay) => mountOf(overlay, setup, sandbox));
  const unready = mounts.find(({ parts }) => parts.unready)?.parts.unready;
  if (unready) throw new ConfigError(unready);

  const exposure = exposureOf(settings);
  const constraints = constraintsOf(settings);
  const catalogue = catalogueOf(mounts, exposure);
  checkPolicy(
    exposure,
    constraints,
    lazy(() => knownTools(mounts, setup)),
  );
  if (exposure.only && !catalogue.some(isExposed)) {
    throw new ConfigError(
      `${exposure.only.origin} leaves no tool to serve. Widen it, or serve the upstream that it names.`,
    );
  }

  const upstreams = new Map<string, Upstream>();
  for (const mount of mounts) {
    const { api } = mount.overlay;
    if (api) upstreams.set(api.name, upstreamOf(api, mount, setup, sandbox?.fetch ?? hooks.fetch));
  }
  const credentials = [...upstreams.values()].flatMap(({ connection }) => connection.secrets);
  const token = settings.get(httpSettings.token);
  const surroundings: Surroundings = {
    upstreams,
    state: openState({ stateDir: getStateDir(settings), sandbox: sandbox !== undefined }),
    redactor: createRedactor({
      secrets: token === undefined ? credentials : [...credentials, token],
      redact: settings.get(generalSettings.redact),
      reveal: settings.get(generalSettings.reveal),
    }),
  };
  const gate = createGate({
    ...surroundings,
    mounts,
    catalogue,
    constraints,
    audit: createAuditor({ file: settings.get(generalSettings.auditLog), audit: hooks.audit, log: hooks.log }),
    maxResultBytes: settings.get(generalSettings.maxResultBytes),
    verbatim,
    notice: sandbox && SANDBOX_NOTICE,
  });

  async function checkPins(): Promise<void> {
    const pinned = catalogue.filter((entry) => constraints.pins.some((pin) => constrains(pin, entry)));
    await Promise.all(pinned.map((entry) => formOf(entry, constraints, false).load()));
  }
  return { gate, catalogue, mounts, surroundings, checkPins };
}

/** `assemble`, with the steps that take time: compiling a spec, and judging pinned values. `warn` hears of skipped operations. */
export async function assembleFully(setup: Config, hooks: Hooks, warn: (line: string) => void): Promise<App> {
  const assembly = assemble(await withSpec(setup, warn), hooks);
  await assembly.checkPins();
  return assembly;
}

function knownTools(served: readonly Mount[], setup: Config): Member[] {
  const others = knownOverlays(setup.overlays).filter((overlay) => !served.some((mount) => mount.overlay === overlay));
  return [served, ...others.map((overlay) => [mountOf(overlay, setup)])].flatMap((mounts) => [
    ...membersOf(mounts).values(),
  ]);
}
