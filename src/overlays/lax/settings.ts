import type { SettingTable } from '../../settings/setting.js';
import { onOrOff, text } from '../../settings/types.js';

export const laxSettings = {
  baseUrl: {
    description: "The registry's base URL, ending in /registry",
    type: text,
    env: ['LAX_BASE_URL', 'LAX_REGISTRY_URL'],
  },
  allowSubmit: {
    description: 'The flag blocks lax_submit, as does allowSubmit: false',
    type: onOrOff,
    default: true,
    flag: '--no-submit',
  },
} as const satisfies SettingTable;
