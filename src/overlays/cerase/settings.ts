import * as z from 'zod';
import { claimReference } from '../../auth/claims.js';
import type { SettingTable } from '../../settings/setting.js';
import { text } from '../../settings/types.js';

export const ceraseSettings = {
  baseUrl: {
    description: "The control plane's URL",
    type: text,
    default: 'http://cerase-control-plane:8000',
    env: ['CERASE_CONTROL_PLANE_URL'],
  },
  secret: { description: "The control plane's bearer", type: text, secret: true, env: ['CERASE_INTERNAL_SECRET'] },
  agentId: {
    description: "The assistant whose board is served, or with auth { claim } for each caller's own",
    type: () => z.union([text(), claimReference()]),
    secret: true,
    env: ['CERASE_AGENT_ID'],
  },
} as const satisfies SettingTable;
