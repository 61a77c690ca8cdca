/** An API's own certificate authority, and the certificate that we show to it. */
import { ConfigError, getMessage } from '../common/errors.js';
import { readText } from '../common/read-text.js';
import type { TlsOptions } from '../http/connection.js';
import { connectionSettings } from '../settings/api.js';
import type { Setting, Settings } from '../settings/setting.js';

export function readTls(settings: Settings): TlsOptions | undefined {
  const ca = readPem(settings, connectionSettings.ca, 'CERTIFICATE');
  const cert = readPem(settings, connectionSettings.cert, 'CERTIFICATE');
  const key = readPem(settings, connectionSettings.key, 'PRIVATE KEY');
  if (cert === undefined && key === undefined) return ca === undefined ? undefined : { ca };

  const origin = settings.describeOrigin(cert === undefined ? connectionSettings.key : connectionSettings.cert);
  if (cert === undefined || key === undefined) {
    throw new ConfigError(`${origin}: a client certificate needs both "cert" and "key". They may name one file.`);
  }
  try {
    process.getBuiltinModule('node:tls').createSecureContext({ cert, key });
  } catch (error) {
    const cure = "Give the certificate's own key, without a passphrase.";
    throw new ConfigError(`${origin}: the certificate and its key cannot be used (${getMessage(error)}). ${cure}`);
  }
  return { ca, cert, key };
}

function readPem(settings: Settings, setting: Setting<string>, label: string): string | undefined {
  const file = settings.get(setting);
  if (file === undefined) return undefined;
  try {
    const text = readText(file);
    if (text.includes(`${label}-----`)) return text;
  } catch (error) {
    throw new ConfigError(`${settings.describeOrigin(setting)}: ${getMessage(error)}. Check the path.`);
  }
  const cure = `Give a PEM file, which has a line like -----BEGIN ${label}-----.`;
  throw new ConfigError(`${settings.describeOrigin(setting)}: ${file} holds no ${label.toLowerCase()}. ${cure}`);
}
