import { httpSettings } from '../mcp/http-settings.js';
import { generalSettings } from '../settings/general.js';
import { readTable } from '../settings/resolve.js';
import type { OptionsOf, Settings } from '../settings/setting.js';

const table = { ...httpSettings, public: generalSettings.public, behindGateway: generalSettings.behindGateway };

export function readHttpOptions(settings: Settings): OptionsOf<typeof table> {
  return readTable(table, settings);
}
