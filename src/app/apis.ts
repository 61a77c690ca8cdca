/** Loads the APIs that are served straight from their specs. */
import { parse } from 'node:path';
import { ConfigError } from '../common/errors.js';
import { isUrl } from '../common/text.js';
import type { Fetch } from '../http/connection.js';
import { unpack } from '../openapi/archive.js';
import { compileInChild } from '../openapi/compiler.js';
import { skippedLine } from '../openapi/describe.js';
import { cached } from '../openapi/spec-cache.js';
import { readDeclarations } from '../overlays/spec/declarations.js';
import { createSpecOverlay } from '../overlays/spec/overlay.js';
import { apiSource, apis, specSettings } from '../settings/api.js';
import { generalSettings, getStateDir } from '../settings/general.js';
import { findSwitchOrigin, resolveSettings, type Source } from '../settings/resolve.js';
import type { Overlay } from '../tools/overlay.js';
import { type Config, knownOverlays, listApiNames } from './config.js';
import { describeUrl, keepSpec, refuseExternalRefs } from './fetched-spec.js';
import { listHeaders } from './headers.js';

interface Loading {
  readonly config: Pick<Config, 'settings' | 'env'>;
  readonly fetch?: Fetch;
  /** Hears of fetched specs, of their drift, and of the operations that are not served. */
  log(line: string): void;
}

interface Entry {
  /** By default, that of the spec's file. */
  readonly name?: string;
  readonly prefix: string;
  /** Of the API's own settings. */
  readonly sources: readonly Source[];
  /** How the operator allows writes. */
  readonly writeSwitch: string;
}

/** The API of `--spec`, then those under `apis`. */
export async function loadApis(config: Config, log: Loading['log'], fetch?: Fetch): Promise<Overlay[]> {
  const { settings } = config;
  const hasSpec = settings.get(specSettings.spec) !== undefined;
  const stray = settings.strongest(...Object.values(specSettings));
  if (stray && !hasSpec) {
    throw new ConfigError(
      `${settings.describeOrigin(stray)} goes with --spec. An API under "apis" takes it in its own entry.`,
    );
  }
  const top = { name: 'api', prefix: '', sources: settings.sources, writeSwitch: '--allow-writes' };
  const overlays = hasSpec ? [await loadApi(top, { config, fetch, log })] : [];
  for (const name of listApiNames(config)) {
    const origin = settings.describeOrigin(apis, [name]);
    const others = knownOverlays([...config.overlays, ...overlays]);
    if (others.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
      throw new ConfigError(`${origin}: the name "${name}" is taken. Choose another.`);
    }
    const sources = [apiSource(settings, name)];
    const entry = { name, prefix: `${name}_`, sources, writeSwitch: `"allowWrites: true" (${origin})` };
    overlays.push(await loadApi(entry, { config, fetch, log: (line) => log(`${name}: ${line}`) }));
  }
  const refreshBy = findSwitchOrigin(settings, generalSettings.refresh);
  if (refreshBy && !overlays.some(({ specUrl }) => specUrl)) {
    throw new ConfigError(`${refreshBy} is for a spec that comes from a URL. A file is read at every start.`);
  }
  return overlays;
}

export async function loadApi(entry: Entry, { config, fetch, log }: Loading): Promise<Overlay> {
  const { prefix, sources, writeSwitch } = entry;
  const { env } = config;
  const settings = resolveSettings(sources);
  const spec = String(settings.get(specSettings.spec));
  const { name = parse(describeUrl(spec)).name } = entry;
  const specUrl = isUrl(spec) ? describeUrl(spec) : undefined;
  if (specUrl) refuseExternalRefs(settings);
  const file = !specUrl
    ? spec
    : await keepSpec(
        { url: spec, settings, env, fetch, allowPlainHttp: config.settings.get(generalSettings.allowPlainHttp) },
        { name, log, stateDir: getStateDir(config.settings), refresh: config.settings.get(generalSettings.refresh) },
      );
  const archive = unpack(
    await cached(
      { file, allowExternalRefs: settings.get(specSettings.allowExternalRefs), url: specUrl },
      compileInChild,
    ),
  );
  for (const skipped of archive.skipped) log(skippedLine(skipped));

  const allowWrites = settings.get(specSettings.allowWrites);
  const declarations = readDeclarations(archive, settings);
  if (
    !allowWrites &&
    archive.operations.every(({ key, effect }) => (declarations.get(key)?.effect ?? effect) !== 'read')
  ) {
    log(`Every operation of this spec writes, so none is served without ${writeSwitch}.`);
  }
  const overlay = createSpecOverlay(archive, {
    name,
    prefix,
    declarations,
    givenHeaders: listHeaders(settings, env).map((header) => header.name.toLowerCase()),
    writesBlocked: allowWrites
      ? undefined
      : `${name === 'api' ? '--spec' : name} serves only reads without ${writeSwitch}`,
  });
  return { ...overlay, specUrl, settingSources: sources };
}
