/** The settings form of the Claude Desktop extension, and how its answers become the flags and variables of `serve`. */
import { taskmarketSettings as taskmarket } from '../../overlays/taskmarket/settings.js';
import type { Environment } from '../../settings/sources.js';

interface Field {
  readonly type: 'string' | 'number' | 'boolean' | 'file';
  readonly title: string;
  readonly description: string;
  readonly default?: string | number | boolean;
  readonly sensitive?: true;
  /** Where the answer goes, if it is one flag or one variable. */
  readonly flag?: string;
  readonly variable?: string;
}

function declareCap(title: string, setting: { description: string; default: number; env: readonly [string] }): Field {
  return {
    type: 'number',
    title,
    description: setting.description,
    default: setting.default,
    variable: setting.env[0],
  };
}

export const FIELDS: Readonly<Record<string, Field>> = {
  upstreams: {
    type: 'string',
    title: 'Upstreams',
    description: 'Any of lax, taskmarket and cerase. Leave it empty for the default ones, or for your spec alone',
  },
  sandbox: {
    type: 'boolean',
    title: 'Rehearse',
    description: 'Use built-in stand-ins: no network, key or wallet',
    default: false,
    flag: '--sandbox',
  },
  read_only: {
    type: 'boolean',
    title: 'Read-only',
    description: 'Block every write',
    default: false,
    flag: '--read-only',
  },
  max_task_reward: declareCap('Most USDC for one task', taskmarket.maxTaskRewardUsdc),
  max_daily_spend: declareCap('Most USDC a day for rewards', taskmarket.maxDailySpendUsdc),
  max_daily_fees: declareCap('Most USDC a day for fees', taskmarket.maxDailyFeesUsdc),
  taskmarket_cli: {
    type: 'file',
    title: 'TaskMarket CLI',
    description: 'The taskmarket executable, which holds the wallet, if it is not found by itself',
    variable: taskmarket.cli.env[0],
  },
  spec: {
    type: 'string',
    title: 'Your API: spec',
    description: 'The URL or the whole path of an OpenAPI document',
    flag: '--spec',
  },
  base_url: {
    type: 'string',
    title: 'Your API: base URL',
    description: 'Where requests go, if not where the spec says',
    flag: '--base-url',
  },
  credential: {
    type: 'string',
    title: 'Your API: credential',
    description: 'The whole value of the header below, such as "Bearer" and your token',
    sensitive: true,
  },
  credential_header: {
    type: 'string',
    title: "Your API: the credential's header",
    description: 'Such as Authorization or X-API-Key',
    default: 'Authorization',
  },
  allow_writes: {
    type: 'boolean',
    title: 'Your API: allow writes',
    description: 'Serve its writes too. A destructive one still waits for your approval',
    default: false,
    flag: '--allow-writes',
  },
  cerase_url: {
    type: 'string',
    title: 'Cerase: control plane',
    description: 'Its URL',
    variable: 'CERASE_CONTROL_PLANE_URL',
  },
  cerase_secret: {
    type: 'string',
    title: 'Cerase: secret',
    description: "The control plane's bearer",
    sensitive: true,
    variable: 'CERASE_INTERNAL_SECRET',
  },
  cerase_agent: {
    type: 'string',
    title: 'Cerase: agent',
    description: 'The id of the assistant whose board is served',
    sensitive: true,
    variable: 'CERASE_AGENT_ID',
  },
  policy: {
    type: 'file',
    title: 'Policy file',
    description: 'For rules, scope, limits and further APIs',
    flag: '--config',
  },
};

/** Answers travel in variables, which other users cannot read as they can arguments. */
export const toVariable = (key: string): string => `SPECGATE_FORM_${key.toUpperCase()}`;
export const toPlaceholder = (key: string): string => `\${user_config.${key}}`;

export function readForm(given: Environment): { argv: string[]; env: Record<string, string> } {
  /** A field that was left empty may come as its placeholder. */
  function read(key: string): string {
    const answer = given[toVariable(key)]?.trim() ?? '';
    return answer === '' || answer === toPlaceholder(key) ? String(FIELDS[key]?.default ?? '') : answer;
  }
  const argv = ['serve', ...(read('upstreams').match(/[^\s,]+/g) ?? [])];
  const env: Record<string, string> = {};
  for (const [key, { type, flag, variable }] of Object.entries(FIELDS)) {
    const answer = read(key);
    if (answer === '' || (type === 'boolean' && answer !== 'true')) continue;
    if (flag) argv.push(type === 'boolean' ? flag : `${flag}=${answer}`);
    if (variable) env[variable] = answer;
  }
  if (read('credential')) argv.push(`--header=${read('credential_header')}: ${read('credential')}`);
  return { argv, env };
}
