/** Start-up: configuration -> loaded overlays -> registered tools -> services. */

import { ActivityRecorder } from '../audit/activity.js';
import { type AuditEvent, createAuditor } from '../audit/audit-log.js';
import { isClaimReference } from '../auth/claims.js';
import { requireAuth } from '../auth/settings.js';
import { ConfigError } from '../common/errors.js';
import type { Fetch } from '../http/connection.js';
import { Secrets } from '../http/secrets.js';
import { httpSettings } from '../mcp/http-settings.js';
import { chooseUnlisted, createDiscoveryOverlay, toDirectCall } from '../overlays/discovery/index.js';
import { listUsableTools } from '../pipeline/find.js';
import type { Services } from '../pipeline/services.js';
import { loadValidation } from '../pipeline/validate.js';
import { Approvals } from '../policy/approval.js';
import { isPin } from '../policy/constraints.js';
import { createPolicy } from '../policy/policy.js';
import { readPolicyOptions } from '../policy/settings.js';
import { createRedactor } from '../privacy/redactor.js';
import { createScriptsOverlay } from '../scripts/overlay.js';
import { apis, specSettings } from '../settings/api.js';
import { generalSettings } from '../settings/general.js';
import { openStore } from '../store/store.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import { type RegisteredTool, Registry } from '../tools/registry.js';
import type { ToolServer } from '../tools/tool-server.js';
import { adviseOnApproving } from './approve-command.js';
import { type Config, knownOverlays, readStoreOptions } from './config.js';
import { loadOverlay, loadSandbox } from './load-overlay.js';
import { selectOverlays } from './selection.js';
import { loadTelemetry } from './telemetry.js';
import { createRenderer, createToolServer, type Renderer } from './tool-server.js';
import { connectUpstreams } from './upstreams.js';

/** What a program can give and a file cannot. */
export interface Hooks {
  /** Sends every request to an upstream. */
  readonly fetch?: Fetch;
  /** Gets one line for each call: tool, outcome, status and duration. */
  readonly log?: (line: string) => unknown;
  /** Gets the audit event of each call. */
  readonly audit?: (event: AuditEvent) => unknown;
  /** The executable keeps activity in the store. A library touches no file unasked. */
  readonly keepsActivity?: boolean;
}

export interface App {
  readonly config: Config;
  readonly overlays: readonly LoadedOverlay[];
  readonly services: Services;
  /** What every interface serves. */
  readonly toolServer: ToolServer;
  /** Rejects when a pinned value is not valid. It loads validators, so it is apart from the other checks. */
  checkPins(): Promise<void>;
}

const SANDBOX_NOTICE = 'Sandbox: this is a rehearsal on made-up data. Nothing real was read, sent or paid.';

/** `createApp`, with the steps that take time: compiling a spec, and judging pinned values. `warn` hears of skipped operations. */
export async function loadApp(config: Config, hooks: Hooks, warn: (line: string) => void): Promise<App> {
  const app = createApp(await withApis(config, warn, hooks.fetch), hooks);
  await app.checkPins();
  return app;
}

/** Adds the overlays that `--spec` and `apis` stand for. */
export async function withApis(config: Config, warn: (line: string) => void, fetch?: Fetch): Promise<Config> {
  if (!config.settings.strongest(specSettings.spec, specSettings.operations, apis, generalSettings.refresh))
    return config;
  const { loadApis } = await import('./apis.js');
  return { ...config, overlays: [...config.overlays, ...(await loadApis(config, warn, fetch))] };
}

export function createApp(config: Config, hooks: Hooks = {}, ownRenderer?: Renderer): App {
  const { settings } = config;
  const sandbox = settings.get(generalSettings.sandbox) ? loadSandbox() : undefined;
  const overlays = selectOverlays(config).map((overlay) => loadOverlay(overlay, config, sandbox));
  const unready = overlays.find(({ parts }) => parts.unready)?.parts.unready;
  if (unready) throw new ConfigError(unready);

  const registry = new Registry(overlays);
  const options = readPolicyOptions(settings);
  const pins = [
    ...options.constraints.filter(isPin),
    ...overlays.flatMap(({ definition, parts }) =>
      Object.values(parts.pinned ?? {}).map((value) => ({ value, origin: `The ${definition.name} settings` })),
    ),
  ];
  for (const { value, origin } of pins) if (isClaimReference(value)) requireAuth(settings, `${origin}: a claim`);
  const storeOptions = readStoreOptions(settings);
  const store = openStore(storeOptions);
  const policy = createPolicy(options, { registry, store, listKnownTools: () => listKnownTools(overlays, config) });
  const usable = listUsableTools({ registry, policy });
  if (options.only && usable.length === 0) {
    throw new ConfigError(
      `${options.only.origin} leaves no tool to serve. Widen it, or serve the upstream that it names.`,
    );
  }
  // An operator who has chosen the tools gets them listed, however many they are.
  const unlisted = options.only ? [] : chooseUnlisted(usable);
  if (unlisted.length > 0) registry.register(loadOverlay(createDiscoveryOverlay(unlisted), config));
  const stopping = new AbortController();
  // Strangers get no threads of ours unless the operator says so.
  if (settings.get(generalSettings.scripts) ?? (unlisted.length > 0 && !options.publicBy)) {
    const scripts = createScriptsOverlay(usable, {
      registry,
      stopping: stopping.signal,
      toDirectCall: (tool, args) => toDirectCall(tool, args, unlisted),
    });
    registry.register(loadOverlay(scripts, config));
  }

  const secrets = new Secrets();
  secrets.add(
    [httpSettings.token, httpSettings.consoleToken, httpSettings.clientSecret].map(
      (token) => settings.get(token) ?? '',
    ),
  );
  const upstreams = connectUpstreams(overlays, config, sandbox?.fetch ?? hooks.fetch, secrets);
  const renderer = ownRenderer ?? createRenderer(settings.get(generalSettings.maxResultBytes));
  const activity = hooks.keepsActivity ? new ActivityRecorder(store) : undefined;
  const services: Services = {
    registry,
    policy,
    upstreams,
    store,
    approvals: new Approvals(store, (id, caller) => adviseOnApproving(id, caller, storeOptions)),
    redactor: createRedactor({
      secrets: () => secrets.all,
      redact: settings.get(generalSettings.redact),
      reveal: settings.get(generalSettings.reveal),
    }),
    audit: createAuditor({
      file: settings.get(generalSettings.auditLog),
      audit: hooks.audit,
      log: hooks.log,
      activity,
    }),
    telemetry: loadTelemetry(config.env, store),
    masksResults: renderer.masksResults,
    listViewArguments: renderer.listViewArguments,
  };

  const notice = sandbox && SANDBOX_NOTICE;
  const toolServer = createToolServer(services, {
    overlays,
    unlisted: new Set(unlisted),
    renderer,
    notice,
    activity,
    stopping,
  });
  async function checkPins(): Promise<void> {
    const pinned = registry.tools.filter(
      (tool) => options.constraints.some(isPin) && policy.getConstraints(tool).pins.size > 0,
    );
    await Promise.all(pinned.map((tool) => loadValidation(tool, services)));
  }
  return { config, overlays, services, toolServer, checkPins };
}

/** With the tools of unserved overlays too, since one policy file may serve several set-ups. */
function listKnownTools(served: readonly LoadedOverlay[], config: Config): RegisteredTool[] {
  const others = knownOverlays(config.overlays).filter(
    (overlay) => !served.some(({ definition }) => definition === overlay),
  );
  return [served, ...others.map((overlay) => [loadOverlay(overlay, config)])].flatMap(
    (overlays) => new Registry(overlays).declaredTools,
  );
}
