/** Shows the settings in force, and checks all that serving depends on. It sends reads only. */
import { type App, createApp, withApis } from '../../app/app.js';
import { buildSettingTree, type Config, listApiNames } from '../../app/config.js';
import { describeCredentials, findCredentialVariables, OAUTH_SUFFIXES } from '../../app/credentials.js';
import { listHeaders } from '../../app/headers.js';
import { loadOverlay } from '../../app/load-overlay.js';
import { selectOverlays } from '../../app/selection.js';
import { CallError, getMessage } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { VERSION } from '../../common/version.js';
import { httpSettings } from '../../mcp/http-settings.js';
import { isPlainlyHarmless } from '../../openapi/effect.js';
import { Invocation } from '../../pipeline/invocation.js';
import { invoke } from '../../pipeline/invoke.js';
import { policySettings } from '../../policy/settings.js';
import { oneLine } from '../../privacy/invisible.js';
import type { Redactor } from '../../privacy/redactor.js';
import { maskTokens } from '../../privacy/token-shapes.js';
import { apiSettings, apiSource } from '../../settings/api.js';
import { generalSettings, getStateDir } from '../../settings/general.js';
import { type ResolvedSettings, resolveSettings } from '../../settings/resolve.js';
import type { Setting, Settings, SettingTable } from '../../settings/setting.js';
import { type Environment, settingsIn } from '../../settings/sources.js';
import type { Store } from '../../store/store.js';
import type { LoadedOverlay } from '../../tools/overlay.js';
import type { RegisteredTool } from '../../tools/registry.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { columns, print, warn } from '../terminal.js';

export const help = `Give it the flags and variables that your client uses. It sends reads only, and prints no secret.
The exit code is 0 when every check passes, 1 when one fails, and 2 when the server would not start.`;

/** Says what it found, or nothing when there is no harmless way to tell. It throws the cause and the cure. */
type Check = readonly [name: string, run: () => Promise<string | undefined>];
type Finding = readonly [verdict: 'ok' | 'skipped' | 'FAILED', name: string, detail: string];

const LONGEST_VALUE = 70;
const OWN_ACCOUNT = /\/(user|me|self|whoami|account|profile)\/?$/i;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const config = await withApis(await readCommandLine(argv, context), warn);
  print(`specgate ${VERSION} on Node ${process.versions.node}\n`);
  print(`${columns([['SETTING', 'FROM', 'VALUE'], ...settingRows(config), ...credentialRows(config)])}\n`);

  const app = createApp(config);
  await app.checkPins();
  const checks = [...ownChecks(config, app), ...app.overlays.flatMap((overlay) => listChecks(overlay, app))];
  const redactor = app.services.redactor.with(collectSecrets(config));
  const findings = await Promise.all(checks.map((check) => runCheck(check, redactor)));
  print(columns(findings.map(withoutRepeats)));
  return findings.some(([verdict]) => verdict === 'FAILED') ? 1 : 0;
}

function settingRows(config: Config): string[][] {
  const { settings } = config;
  const top = {
    ...generalSettings,
    ...apiSettings,
    ...policySettings,
    ...(settings.get(generalSettings.http) && httpSettings),
  };
  const listRows = (table: SettingTable, values: ResolvedSettings, prefix = ''): string[][] =>
    Object.entries(table).flatMap(([key, setting]) => describeSetting(prefix + key, setting, values, config.env));
  const ofOverlays = selectOverlays(config).flatMap(({ name, settings: table = {} }) =>
    listRows(table, settings, `${name}.`),
  );
  const ofApis = listApiNames(config).flatMap((name) =>
    listRows(apiSettings, resolveSettings([apiSource(settings, name)]), `${name}.`),
  );
  return [...listRows(top, settings), ...ofOverlays, ...ofApis];
}

function describeSetting(key: string, setting: Setting, settings: ResolvedSettings, env: Environment): string[][] {
  if (setting === apiSettings.headers) {
    return listHeaders(settings, env).map(({ name, origin, variable, file, claim }) => [
      `${key}.${name}`,
      origin,
      oneLine(`(${variable ?? file ?? (claim ? `the claim ${claim}` : 'set')})`),
    ]);
  }
  const value = shownValue(setting, settings);
  const origin = settings.describeOrigin(setting);
  const isIdle = value === undefined || (value === 'false' && origin === 'default');
  return isIdle ? [] : [[key, origin, value]];
}

function credentialRows(config: Config): string[][] {
  const secured = selectOverlays(config)
    .filter(({ api }) => Object.keys(api?.securitySchemes ?? {}).length > 0)
    .map((overlay) => loadOverlay(overlay, config));
  return secured.flatMap((overlay) =>
    [...findCredentialVariables(overlay, secured, config.env)].flatMap(([scheme, stem]) => {
      const subject = oneLine(`${overlay.definition.name} credential ${scheme}`);
      const set = ['', ...Object.values(OAUTH_SUFFIXES)]
        .map((suffix) => stem + suffix)
        .filter((name) => config.env[name]?.trim());
      return set.length > 0 ? set.map((name) => [subject, name, '(set)']) : [[subject, stem, '(not set)']];
    }),
  );
}

/** People paste this output into bug reports, and pinned or allowed values may be personal. */
function shownValue(setting: Setting, settings: Settings): string | undefined {
  const value = setting === generalSettings.stateDir ? getStateDir(settings) : settings.get(setting);
  if (setting.secret) return value === undefined ? '(not set)' : '(set)';
  if (value === undefined) return undefined;
  if (setting === policySettings.pin || setting === policySettings.allowedValues) return '(set)';
  if (typeof value === 'object') return clip(JSON.stringify(value), LONGEST_VALUE);
  return maskTokens(oneLine(String(value)).replace(/(?<=:\/\/)[^/]*@|(?<=:\/\/[^?#]*[?#]).*/g, '…'));
}

/** A probe is no tool, so nothing has told the redactor of the private values that it sends. */
function collectSecrets({ settings, overlays }: Config): string[] {
  const values = settingsIn(buildSettingTree(overlays)).map((setting) => setting.secret && settings.get(setting));
  return values.filter((value) => typeof value === 'string');
}

function ownChecks({ settings }: Config, { toolServer, services: { registry, policy, store } }: App): Check[] {
  const decisions = registry.tools.map((tool) => policy.explain(tool).decision);
  const count = (wanted: string): number => decisions.filter((decision) => decision === wanted).length;
  const checks: Check[] = [
    ['tools', async () => `${toolServer.tools.length} listed; ${count('ask')} ask a person, ${count('deny')} blocked`],
  ];
  if (settings.get(generalSettings.config)) checks.push(['policy file', async () => 'valid']);
  if (settings.get(generalSettings.auditLog)) checks.push(['audit log', async () => 'writable']);
  if (settings.get(generalSettings.databaseUrl)) checks.push(['database', () => checkDatabase(store, settings)]);
  const auth = settings.get(httpSettings.auth);
  if (auth) checks.push(['issuer', async () => new (await import('../../auth/issuer.js')).Issuer(auth.issuer).check()]);
  if (count('ask') > 0) checks.push(['approvals', () => store.transact(() => `kept in ${store.location}`)]);
  return checks;
}

async function checkDatabase(store: Store, settings: Settings): Promise<string> {
  // Every transaction checks the tables' format, and this one that they can be written.
  await store.transact(({ db }) =>
    db
      .updateTable('store')
      .set(({ ref }) => ({ format: ref('format') }))
      .execute(),
  );
  const { needsMove } = await import('../../store/move.js');
  if (!(await needsMove(store))) return store.location;
  throw new Error(
    `The ledger in ${getStateDir(settings)} holds payments that the database does not count. Run "specgate move-ledger".`,
  );
}

function listChecks(overlay: LoadedOverlay, app: App): Check[] {
  const { definition, parts } = overlay;
  if (!parts.probes) return definition.api ? [[definition.name, () => tryAnyRead(overlay, app)]] : [];
  return Object.entries(parts.probes).map(([name, probe]) => [
    `${definition.name} ${name}`,
    () => probe(new Invocation(app.services, {}, invoke)),
  ]);
}

/** For an overlay that declares no probe: a plainly harmless read that the policy allows and that needs no argument. */
async function tryAnyRead(overlay: LoadedOverlay, { services }: App): Promise<string | undefined> {
  const reads = services.registry.tools.filter(
    (tool) =>
      tool.overlay === overlay &&
      tool.definition.effect === 'read' &&
      services.policy.explain(tool).decision === 'allow' &&
      isPlainlyHarmless(tool.name, tool.definition.getOperation?.().path) &&
      !Object.values(tool.definition.arguments).some(({ required }) => required),
  );
  const authenticator = services.upstreams.get(overlay)?.connection.authenticator;
  // A public route would answer whatever the credential is, and an admin's refuses a good one.
  const rank = ({ definition }: RegisteredTool): number => {
    const operation = definition.getOperation?.();
    if (!operation) return 0;
    const carried = authenticator?.choose(operation).length ?? 0;
    return carried * 4 + Number(OWN_ACCOUNT.test(operation.path)) * 2 + Number(!/admin/i.test(operation.path));
  };
  const [read] = reads.sort((one, other) => rank(other) - rank(one));
  if (!read || !authenticator) return undefined;
  const describeCarried = (): string => describeCredentials(authenticator.lastCarried);
  await invoke(services, { tool: read.name, args: {} }).catch((error: CallError) => {
    if (needsCaller(error)) throw error;
    // The advice on a 401 says so already.
    const carried = error.status === undefined || error.status === 401 ? '' : `, with ${describeCarried()}`;
    throw new Error(`${read.name}${carried}: ${error.code}: ${error.message}`);
  });
  return `answers ${read.name}, which carried ${describeCarried()}`;
}

async function runCheck([name, check]: Check, redactor: Redactor): Promise<Finding> {
  try {
    const found = await check();
    if (found === undefined)
      return ['skipped', name, 'it has no plainly harmless read that needs no argument; try one with "call"'];
    return ['ok', name, oneLine(redactor.message(found))];
  } catch (error) {
    if (needsCaller(error))
      return ['skipped', name, "it is called in each caller's own name; try it with a client that signs in"];
    const cause = error instanceof CallError ? `${error.code}: ${error.message}` : getMessage(error);
    // An upstream's refusal comes with advice for a model, if any. The operator can do more.
    const cure = /\bHTTP \d/.test(cause) ? ' Check the base URL and credentials above, or try later.' : '';
    return ['FAILED', name, oneLine(redactor.message(cause)).replace(/[^.?!]$/, '$&.') + cure];
  }
}

function needsCaller(error: unknown): boolean {
  return error instanceof CallError && ['MISSING_CLAIM', 'NO_CALLER'].includes(error.code);
}

/** One missing program fails every check that runs it. */
function withoutRepeats(finding: Finding, index: number, all: readonly Finding[]): Finding {
  const [verdict, name, detail] = finding;
  return verdict === 'FAILED' && all[index - 1]?.[2] === detail ? [verdict, name, 'as above'] : finding;
}
