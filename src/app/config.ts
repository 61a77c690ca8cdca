/** What the operator asked for, before anything is built from it. */

import { overlays as upstreams } from '../../generated/overlays.js';
import { httpSettings } from '../mcp/http-settings.js';
import { work } from '../overlays/work/index.js';
import { policySettings } from '../policy/settings.js';
import { apiSettings, apis, specSettings } from '../settings/api.js';
import { generalSettings, getStateDir } from '../settings/general.js';
import { type ResolvedSettings, resolveSettings } from '../settings/resolve.js';
import type { Settings } from '../settings/setting.js';
import type { Environment, SettingTree } from '../settings/sources.js';
import type { StoreOptions } from '../store/store.js';
import type { Overlay } from '../tools/overlay.js';

export interface Config {
  /** The upstreams named on the command line. */
  readonly names: readonly string[];
  /** The operator's own overlays, which are served in place of the default ones. */
  readonly overlays: readonly Overlay[];
  readonly settings: ResolvedSettings;
  readonly env: Environment;
  /** It is served over HTTP by a library, where no setting says so. */
  readonly isShared?: boolean;
}

const builtIn: readonly Overlay[] = [...upstreams, work];

/** An overlay of the operator's takes the place of a built-in one with its name. */
export function knownOverlays(own: readonly Overlay[]): Overlay[] {
  return [...builtIn.filter(({ name }) => !own.some((overlay) => overlay.name === name)), ...own];
}

export function buildSettingTree(own: readonly Overlay[]): SettingTree {
  return {
    top: { ...generalSettings, ...apiSettings, apis, ...policySettings, ...httpSettings },
    sections: new Map(knownOverlays(own).flatMap(({ name, settings }) => (settings ? [[name, settings]] : []))),
  };
}

export function readStoreOptions(settings: Settings): StoreOptions {
  const { sandbox, databaseUrl } = generalSettings;
  return { stateDir: getStateDir(settings), sandbox: settings.get(sandbox), databaseUrl: settings.get(databaseUrl) };
}

/** The settings of one API: those at the top, if they are for it, over its own. */
export function getApiSettings({ settingSources: own = [] }: Overlay, { settings }: Config): ResolvedSettings {
  const isTopTaken = settings.get(specSettings.spec) !== undefined;
  return resolveSettings(isTopTaken ? own : [...settings.sources, ...own]);
}

export function listApiNames({ settings }: Pick<Config, 'settings'>): string[] {
  return Object.keys(settings.get(apis) ?? {});
}
