import * as z from 'zod';
import { toBaseUnits } from '../../payments/money.js';
import type { SettingTable } from '../../settings/setting.js';
import { keyword, list, text, wholeNumber } from '../../settings/types.js';
import { USDC } from './chain.js';

const AN_AMOUNT = 'expected an amount of USDC, such as 2.5, with at most 6 decimals';

const amount = (): z.ZodType<number | string> =>
  z.union([z.number(), z.string()], AN_AMOUNT).refine((value) => toBaseUnits(value, USDC) !== undefined, AN_AMOUNT);

export const taskmarketSettings = {
  baseUrl: {
    description: "The API's base URL, ending in /api, or its origin. The CLI is sent to the same API",
    type: text,
    env: ['TASKMARKET_API_BASE', 'TASKMARKET_API_URL'],
  },
  role: {
    description: 'Which writes to serve: hire, earn, or hire,earn',
    type: () => list(keyword(['hire', 'earn'])).refine(({ length }) => length > 0, 'expected hire, earn, or both'),
    default: ['hire'],
    flag: '--role ROLES',
  },
  workDir: {
    description: 'The one folder from which submit_work may upload a file by its path',
    type: text,
    path: true,
  },
  maxTaskRewardUsdc: {
    description: "The cap on one task's reward",
    type: amount,
    default: 5,
    env: ['TASKMARKET_MCP_MAX_TASK_REWARD_USDC'],
  },
  maxDailySpendUsdc: {
    description: 'The cap on rewards in any 24 hours',
    type: amount,
    default: 5,
    env: ['TASKMARKET_MCP_MAX_DAILY_SPEND_USDC'],
  },
  maxDailyFeesUsdc: {
    description: 'The cap on the fees of all other writes in any 24 hours',
    type: amount,
    default: 0.1,
    env: ['TASKMARKET_MCP_MAX_DAILY_FEES_USDC'],
  },
  tokenTtlMs: {
    description: 'The life of a confirmation token',
    type: wholeNumber(1, 86_400_000),
    default: 900_000,
    env: ['TASKMARKET_MCP_TOKEN_TTL_MS'],
  },
  spendStateFile: {
    description: "taskmarket-mcp's ledger, whose total for today counts against the cap. It is only read",
    type: text,
    default: '.taskmarket-mcp-spend.json',
    path: true,
    env: ['TASKMARKET_MCP_SPEND_STATE_FILE'],
  },
  cli: {
    description: 'The taskmarket executable, which holds the wallet and signs',
    type: text,
    default: 'taskmarket',
    env: ['TASKMARKET_CLI'],
  },
  cliTimeoutMs: {
    description: 'How long the CLI may take over a payment',
    type: wholeNumber(1, 3_600_000),
    default: 180_000,
    env: ['TASKMARKET_MCP_CLI_TIMEOUT_MS'],
  },
} as const satisfies SettingTable;
