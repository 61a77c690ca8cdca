import type { OptionsOf } from '../../settings/setting.js';
import { httpSettings } from '../http-settings.js';

export interface HttpOptions extends OptionsOf<typeof httpSettings> {
  readonly public?: boolean;
  readonly behindGateway?: boolean;
}

type Limit = 'maxConcurrentRequests' | 'maxConnections' | 'maxSseSessions' | 'headersTimeoutMs' | 'bodyTimeoutMs';

export function readLimit(options: HttpOptions, name: Limit): number {
  return options[name] ?? httpSettings[name].default;
}
