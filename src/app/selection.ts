/** Which overlays are served. */
import { ConfigError } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { cerase } from '../overlays/cerase/index.js';
import { connectionSettings, specSettings } from '../settings/api.js';
import { generalSettings } from '../settings/general.js';
import { findSwitchOrigin } from '../settings/resolve.js';
import type { Overlay } from '../tools/overlay.js';
import { type Config, knownOverlays, listApiNames } from './config.js';

export function selectOverlays(config: Config): Overlay[] {
  refuseRepeatedNames(config.overlays);
  const known = knownOverlays(config.overlays);
  const upstreams = known.filter(({ api }) => api);
  const publicBy = findSwitchOrigin(config.settings, generalSettings.public);
  const chosen = chooseUpstreams(upstreams, config).filter(({ personal }) => !(publicBy && personal));
  if (publicBy && chosen.length === 0) {
    throw new ConfigError(
      `${publicBy} leaves out personal data, and so nothing is left to serve. Use a token instead.`,
    );
  }
  refuseConflicts(chosen, config);
  // An overlay with no API joins the tools of others, and shows only beside them.
  return [...chosen, ...known.filter(({ api }) => !api)];
}

function chooseUpstreams(upstreams: readonly Overlay[], config: Config): Overlay[] {
  const { names, overlays: own, settings } = config;
  const known = upstreams.map(({ name }) => name);
  const named = (names.length > 0 ? names : (settings.get(generalSettings.upstreams) ?? [])).map((given) => {
    const name = known.find((candidate) => candidate.toLowerCase() === given.toLowerCase());
    if (name !== undefined) return name;
    const place = names.length > 0 ? '' : `${settings.describeOrigin(generalSettings.upstreams)}: `;
    const cure = suggestion(given, known) || ` The upstreams are ${known.join(', ')}.`;
    throw new ConfigError(`${place}There is no upstream "${given}".${cure}`);
  });
  if (named.length > 0 || own.some(({ api }) => api)) {
    // To name one of the entries under `apis` leaves out the others.
    const entries = listApiNames(config);
    const leftOut = entries.some((name) => named.includes(name)) ? entries : [];
    return upstreams.filter(
      (overlay) => named.includes(overlay.name) || (own.includes(overlay) && !leftOut.includes(overlay.name)),
    );
  }
  return upstreams.filter(({ servedByDefault, settings: table }) => {
    if (servedByDefault !== 'configured') return servedByDefault === 'always';
    return settings.get(generalSettings.sandbox) || (table?.baseUrl && settings.strongest(table.baseUrl));
  });
}

/** Settings and credentials go by an overlay's name. */
function refuseRepeatedNames(overlays: readonly Overlay[]): void {
  const names = overlays.map(({ name }) => name.toLowerCase());
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated === undefined) return;
  throw new ConfigError(
    `Two overlays are named "${repeated}". Give each its own, as in loadSpecOverlay(file, { name }).`,
  );
}

function refuseConflicts(chosen: readonly Overlay[], { settings, overlays }: Config): void {
  const names = chosen.map(({ name }) => name);
  const baseUrlBy = settings.strongest(generalSettings.baseUrl) && settings.describeOrigin(generalSettings.baseUrl);
  const forOne = settings.get(specSettings.spec) ? undefined : settings.strongest(...Object.values(connectionSettings));
  const sandboxBy = findSwitchOrigin(settings, generalSettings.sandbox);
  const gatewayBy = findSwitchOrigin(settings, generalSettings.behindGateway);
  const ownApi = overlays.find(({ api }) => api);

  if (sandboxBy && ownApi) {
    throw new ConfigError(
      `${sandboxBy} has no stand-in for ${ownApi.name}. Point --base-url at a test server instead.`,
    );
  }
  if (sandboxBy && baseUrlBy)
    throw new ConfigError(`${sandboxBy} uses no network, so ${baseUrlBy} has no use. Drop one.`);
  if (forOne && chosen.length > 1) {
    const [key] = Object.entries(connectionSettings).find(([, setting]) => setting === forOne) ?? [];
    const cure = `Name one, as in "specgate serve ${names[0]}", or give each its own ${key}.`;
    throw new ConfigError(
      `${settings.describeOrigin(forOne)} is for one upstream, and ${names.join(', ')} are served. ${cure}`,
    );
  }
  if (gatewayBy && !(chosen.length === 1 && chosen[0] === cerase)) {
    throw new ConfigError(`${gatewayBy} needs cerase to be served alone: "specgate serve cerase".`);
  }
}
