/** Shows the settings in force, and checks all that serving depends on. It sends reads only. */
import { type App, assemble } from '../../app/assemble.js';
import { buildSettingTree, type Config, getStateDir, withSpec } from '../../app/config.js';
import { authVariablesOf } from '../../app/credentials.js';
import { mountOf } from '../../app/mounting.js';
import { servedOverlays } from '../../app/selection.js';
import { CallError, getMessage } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { VERSION } from '../../common/version.js';
import { httpSettings } from '../../mcp/http-settings.js';
import { isPlainlyHarmless } from '../../openapi/effect.js';
import { Invocation } from '../../pipeline/invocation.js';
import { oneLine } from '../../privacy/invisible.js';
import type { Redactor } from '../../privacy/redactor.js';
import { maskTokens } from '../../privacy/token-shapes.js';
import { generalSettings } from '../../settings/general.js';
import type { Setting, Settings } from '../../settings/setting.js';
import { settingsIn } from '../../settings/sources.js';
import type { Mount } from '../../tools/catalogue.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { columns, print, warn } from '../terminal.js';

export const help = `Give it the flags and variables that your client uses. It sends reads only, and prints no secret.
The exit code is 0 when every check passes, 1 when one fails, and 2 when the server would not start.`;

/** Says what it found, or nothing when there is no harmless way to tell. It throws the cause and the cure. */
type Check = readonly [name: string, run: () => Promise<string | undefined>];
type Finding = readonly [verdict: 'ok' | 'skipped' | 'FAILED', name: string, detail: string];

const LONGEST_VALUE = 70;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const setup = await withSpec(await readCommandLine(argv, context), warn);
  print(`specgate ${VERSION} on Node ${process.versions.node}\n`);
  print(`${columns([['SETTING', 'FROM', 'VALUE'], ...settingRows(setup), ...credentialRows(setup)])}\n`);

  const assembly = assemble(setup);
  await assembly.checkPins();
  const checks = [...ownChecks(setup, assembly), ...assembly.mounts.flatMap((mount) => listChecks(mount, assembly))];
  const redactor = assembly.surroundings.redactor.with(collectSecrets(setup));
  const findings = await Promise.all(checks.map((check) => runCheck(check, redactor)));
  print(columns(findings.map(withoutRepeats)));
  return findings.some(([verdict]) => verdict === 'FAILED') ? 1 : 0;
}

function settingRows(setup: Config): string[][] {
  const { settings } = setup;
  const top = { ...generalSettings, ...(settings.get(generalSettings.http) && httpSettings) };
  const ofOverlays = servedOverlays(setup).flatMap(({ name, settings: table = {} }) =>
    Object.entries(table).map(([key, setting]): [string, Setting] => [`${name}.${key}`, setting]),
  );
  return [...Object.entries<Setting>(top), ...ofOverlays].flatMap(([key, setting]) => {
    const value = shownValue(setting, settings);
    const origin = settings.originOf(setting);
    const isIdle = value === undefined || (value === 'false' && origin === 'default');
    return isIdle ? [] : [[key, origin, value]];
  });
}

function credentialRows(setup: Config): string[][] {
  const secured = servedOverlays(setup).filter(({ api }) => Object.keys(api?.securitySchemes ?? {}).length > 0);
  return secured.flatMap((overlay) =>
    [...authVariablesOf(mountOf(overlay, setup))].map(([scheme, variable]) => [
      oneLine(`${overlay.name} credential ${scheme}`),
      variable,
      setup.env[variable]?.trim() ? '(set)' : '(not set)',
    ]),
  );
}

/** People paste this output into bug reports, and pinned or allowed values may be personal. */
function shownValue(setting: Setting, settings: Settings): string | undefined {
  const value = setting === generalSettings.stateDir ? getStateDir(settings) : settings.get(setting);
  if (setting.secret) return value === undefined ? '(not set)' : '(set)';
  if (value === undefined) return undefined;
  if (setting === generalSettings.pin || setting === generalSettings.allowedValues) return '(set)';
  if (typeof value === 'object') return clip(JSON.stringify(value), LONGEST_VALUE);
  return maskTokens(oneLine(String(value)).replace(/(?<=:\/\/)[^/]*@|(?<=:\/\/[^?#]*[?#]).*/g, '…'));
}

/** A probe is no tool, so nothing has told the redactor of the private values that it sends. */
function collectSecrets({ settings, overlays }: Config): string[] {
  const values = settingsIn(buildSettingTree(overlays)).map((setting) => setting.secret && settings.get(setting));
  return values.filter((value) => typeof value === 'string');
}

function ownChecks({ settings }: Config, { gate, catalogue, surroundings: { state } }: App): Check[] {
  const count = (decision: string): number => catalogue.filter(({ verdict }) => verdict.decision === decision).length;
  const checks: Check[] = [
    ['tools', async () => `${gate.tools.length} listed; ${count('ask')} ask a person, ${count('deny')} blocked`],
  ];
  if (settings.get(generalSettings.config)) checks.push(['policy file', async () => 'valid']);
  if (settings.get(generalSettings.auditLog)) checks.push(['audit log', async () => 'writable']);
  if (count('ask') > 0) checks.push(['approvals', () => state.transact(() => `kept in ${state.folder}`)]);
  return checks;
}

function listChecks(mount: Mount, assembly: App): Check[] {
  const { overlay, parts } = mount;
  if (!parts.probes) return overlay.api ? [[overlay.name, () => tryAnyRead(mount, assembly)]] : [];
  return Object.entries(parts.probes).map(([name, probe]) => [
    `${overlay.name} ${name}`,
    () => probe(new Invocation(assembly.surroundings)),
  ]);
}

/** For an overlay that declares no probe: a plainly harmless read that the policy allows and that needs no argument. */
async function tryAnyRead(mount: Mount, { catalogue, gate }: App): Promise<string | undefined> {
  const paths = new Map(Object.values(mount.overlay.api?.operations ?? {}).map(({ name, path }) => [name, path]));
  const read = catalogue.find(
    ({ mount: owner, name, tool, verdict }) =>
      owner === mount &&
      tool.effect === 'read' &&
      verdict.decision === 'allow' &&
      isPlainlyHarmless(name, paths.get(name)) &&
      !Object.values(tool.arguments).some(({ required }) => required),
  );
  if (!read) return undefined;
  const { isError, content } = await gate.call(read.name, {});
  if (isError)
    throw new Error(`${read.name}: ${content.map((block) => ('text' in block ? block.text : '')).join(' ')}`);
  return `answers ${read.name}`;
}

async function runCheck([name, check]: Check, redactor: Redactor): Promise<Finding> {
  try {
    const found = await check();
    if (found === undefined)
      return ['skipped', name, 'it has no plainly harmless read that needs no argument; try one with "call"'];
    return ['ok', name, oneLine(redactor.message(found))];
  } catch (error) {
    const cause = error instanceof CallError ? `${error.code}: ${error.message}` : getMessage(error);
    // An upstream's refusal comes with advice for a model, if any. The operator can do more.
    const cure = /\bHTTP \d/.test(cause) ? ' Check the base URL and credentials above, or try later.' : '';
    return ['FAILED', name, oneLine(redactor.message(cause)).replace(/[^.?!]$/, '$&.') + cure];
  }
}

/** One missing program fails every check that runs it. */
function withoutRepeats(finding: Finding, index: number, all: readonly Finding[]): Finding {
  const [verdict, name, detail] = finding;
  return verdict === 'FAILED' && all[index - 1]?.[2] === detail ? [verdict, name, 'as above'] : finding;
}
