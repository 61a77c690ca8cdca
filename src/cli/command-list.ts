import type { Command } from './command.js';

export interface Listing {
  /** What follows the command's name. */
  readonly usage: string;
  readonly summary: string;
  /** It takes the flags of `serve`. */
  readonly serves?: true;
  load(): Promise<Command>;
}

export const DEFAULT_COMMAND = 'serve';

export const commands: ReadonlyMap<string, Listing> = new Map<string, Listing>([
  [
    'serve',
    {
      usage: '[UPSTREAM...]',
      summary: 'Serve MCP over stdio or HTTP (the default)',
      serves: true,
      load: () => import('./commands/serve.js'),
    },
  ],
  [
    'tools',
    {
      usage: '[UPSTREAM...] [TOOL]',
      summary: 'List the tools and the decision on each, or describe one',
      serves: true,
      load: () => import('./commands/tools.js'),
    },
  ],
  [
    'call',
    {
      usage: '[UPSTREAM...] TOOL [JSON]',
      summary: 'Call a tool, through the same guards',
      serves: true,
      load: () => import('./commands/call.js'),
    },
  ],
  [
    'console',
    {
      usage: '[UPSTREAM...]',
      summary: 'Approve calls, and see spending and activity, in your browser',
      serves: true,
      load: () => import('./commands/console.js'),
    },
  ],
  [
    'approve',
    { usage: '[ID]', summary: 'Approve a call that waits for a person', load: () => import('./commands/approve.js') },
  ],
  [
    'spend',
    {
      usage: '[paid|unpaid|repeat ID]',
      summary: 'Show the payments, and settle one whose outcome is unknown',
      load: () => import('./commands/spend.js'),
    },
  ],
  [
    'move-ledger',
    {
      usage: '',
      summary: "Move this machine's ledger to PostgreSQL",
      load: () => import('./commands/move-ledger.js'),
    },
  ],
  [
    'activity',
    { usage: '', summary: 'List what agents did and were refused', load: () => import('./commands/activity.js') },
  ],
  [
    'login',
    { usage: 'API', summary: 'Sign in to an API as yourself, in a browser', load: () => import('./commands/login.js') },
  ],
  [
    'config',
    {
      usage: 'CLIENT [UPSTREAM...]',
      summary: 'Print the set-up for an MCP client',
      serves: true,
      load: () => import('./commands/config.js'),
    },
  ],
  [
    'doctor',
    {
      usage: '[UPSTREAM...]',
      summary: 'Show the settings in force, and check each upstream',
      serves: true,
      load: () => import('./commands/doctor.js'),
    },
  ],
  [
    'init',
    { usage: '--spec FILE DIR', summary: 'Make a project for your own API', load: () => import('./commands/init.js') },
  ],
  [
    'generate',
    {
      usage: '',
      summary: 'Generate clients and tool schemas from the specs',
      load: () => import('./commands/generate.js'),
    },
  ],
]);
