/** Loads the APIs that are served straight from their specs. */
import { ConfigError } from '../common/errors.js';
import { loadSpecOverlay } from '../overlays/spec/index.js';
import { apiSource, apis, specSettings } from '../settings/api.js';
import { resolveSettings, type Source } from '../settings/resolve.js';
import type { Overlay } from '../tools/overlay.js';
import { type Config, knownOverlays, listApiNames } from './config.js';

type Log = (line: string) => void;

/** The API of `--spec`, then those under `apis`. */
export async function loadApis(config: Config, log: Log): Promise<Overlay[]> {
  const { settings } = config;
  const hasSpec = settings.get(specSettings.spec) !== undefined;
  const stray = settings.strongest(...Object.values(specSettings));
  if (stray && !hasSpec) {
    throw new ConfigError(
      `${settings.originOf(stray)} goes with --spec. An API under "apis" takes it in its own entry.`,
    );
  }
  const overlays = hasSpec ? [await loadApi('api', '', settings.sources, log)] : [];
  for (const name of listApiNames(config)) {
    if (knownOverlays([...config.overlays, ...overlays]).some((other) => other.name === name.toLowerCase())) {
      throw new ConfigError(`${settings.originOf(apis, [name])}: the name "${name}" is taken. Choose another.`);
    }
    overlays.push(await loadApi(name, `${name}_`, [apiSource(settings, name)], (line) => log(`${name}: ${line}`)));
  }
  return overlays;
}

async function loadApi(name: string, prefix: string, sources: readonly Source[], log: Log): Promise<Overlay> {
  const settings = resolveSettings(sources);
  const overlay = await loadSpecOverlay(String(settings.get(specSettings.spec)), {
    name,
    prefix,
    allowWrites: settings.get(specSettings.allowWrites),
    allowExternalRefs: settings.get(specSettings.allowExternalRefs),
    log,
  });
  return { ...overlay, loadedWith: { sources } };
}
