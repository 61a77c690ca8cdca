/** What the operator asked for, before anything is built from it. */

import { overlays as upstreams } from '../../generated/overlays.js';
import { userFolders } from '../common/user-folders.js';
import { httpSettings } from '../mcp/http-settings.js';
import { work } from '../overlays/work/index.js';
import { policySettings } from '../policy/settings.js';
import { generalSettings } from '../settings/general.js';
import type { ResolvedSettings } from '../settings/resolve.js';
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
}

const builtIn: readonly Overlay[] = [...upstreams, work];

/** An overlay of the operator's takes the place of a built-in one with its name. */
export function knownOverlays(own: readonly Overlay[]): Overlay[] {
  return [...builtIn.filter(({ name }) => !own.some((overlay) => overlay.name === name)), ...own];
}

export function buildSettingTree(own: readonly Overlay[]): SettingTree {
  return {
    top: { ...generalSettings, ...policySettings, ...httpSettings },
    sections: new Map(knownOverlays(own).flatMap(({ name, settings }) => (settings ? [[name, settings]] : []))),
  };
}

export function getStateDir(settings: Settings): string {
  return settings.get(generalSettings.stateDir) ?? userFolders().data;
}

export function readStoreOptions(settings: Settings): StoreOptions {
  const { sandbox, databaseUrl } = generalSettings;
  return { stateDir: getStateDir(settings), sandbox: settings.get(sandbox), databaseUrl: settings.get(databaseUrl) };
}

/** Adds the overlay that `--spec` stands for. */
export async function withSpec(config: Config, log: (line: string) => void): Promise<Config> {
  const { settings } = config;
  const file = settings.get(generalSettings.spec);
  if (file === undefined) return config;
  const { loadSpecOverlay } = await import('../overlays/spec/index.js');
  const overlay = await loadSpecOverlay(file, {
    name: 'api',
    prefix: '',
    allowWrites: settings.get(generalSettings.allowWrites),
    allowExternalRefs: settings.get(generalSettings.allowExternalRefs),
    log,
  });
  return { ...config, overlays: [...config.overlays, overlay] };
}
