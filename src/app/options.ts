/** A library caller's options, which are the policy file's keys and a few functions. */
import { ConfigError } from '../common/errors.js';
import { httpSettings } from '../mcp/http-settings.js';
import type { ceraseSettings } from '../overlays/cerase/settings.js';
import { laxSettings } from '../overlays/lax/settings.js';
import type { taskmarketSettings } from '../overlays/taskmarket/settings.js';
import { policySettings } from '../policy/settings.js';
import { type ApiOptions, apiSettings, apis } from '../settings/api.js';
import { generalSettings } from '../settings/general.js';
import { policyFileSource } from '../settings/policy-file.js';
import type { OptionsOf } from '../settings/setting.js';
import { type Environment, keysSource, layerSettings } from '../settings/sources.js';
import type { Overlay } from '../tools/overlay.js';
import type { Hooks } from './app.js';
import { buildSettingTree, type Config } from './config.js';

type GeneralOptions = Omit<OptionsOf<typeof generalSettings>, 'http' | 'quiet'>;

export interface ServerOptions
  extends GeneralOptions,
    ApiOptions,
    OptionsOf<typeof policySettings>,
    OptionsOf<typeof httpSettings>,
    Omit<Hooks, 'keepsActivity'> {
  /** Your own overlays, served in place of the default ones. */
  readonly overlays?: readonly Overlay[];
  /** APIs to serve from their specs, by name. Only `startHttp` takes them, since loading takes time. */
  readonly apis?: Readonly<Record<string, ApiOptions>>;
  /** Short for `lax: { allowSubmit }`. */
  readonly allowSubmit?: boolean;
  readonly lax?: OptionsOf<typeof laxSettings>;
  readonly taskmarket?: OptionsOf<typeof taskmarketSettings>;
  readonly cerase?: OptionsOf<typeof ceraseSettings>;
}

/** Nothing of `options` is read again later. */
export function readOptions(options: ServerOptions, env: Environment): { config: Config; hooks: Hooks } {
  const { fetch, log, audit, overlays = [], ...values } = options;
  const hooks = { fetch, log, audit };
  for (const [name, hook] of Object.entries(hooks)) {
    if (hook !== undefined && typeof hook !== 'function')
      throw new ConfigError(`The option ${name}: expected a function.`);
  }
  const tree = buildSettingTree(overlays);
  const top = { ...tree.top, allowSubmit: laxSettings.allowSubmit };
  const given = keysSource({ values, describeOrigin: describeOption }, { ...tree, top });
  const file = layerSettings(given, env).get(generalSettings.config);
  const settings = layerSettings(given, env, file === undefined ? undefined : policyFileSource(file, tree));

  // A `baseUrl` for no named upstream is the registry's, as it is in `createLaxMcpServer`.
  const isNamed = overlays.length > 0 || settings.strongest(generalSettings.upstreams, apiSettings.spec, apis);
  const names = options.baseUrl !== undefined && !isNamed ? ['lax'] : [];
  // Whoever asks for the console wants its Activity page too.
  const keepsActivity = Boolean(settings.get(httpSettings.consoleToken) || settings.get(policySettings.browser));
  return { config: { names, overlays: [...overlays], settings, env }, hooks: { ...hooks, keepsActivity } };
}

export function describeOption(path: readonly PropertyKey[]): string {
  return `option ${path.map(String).join('.')}`;
}
