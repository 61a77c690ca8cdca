import { readStoreOptions } from '../../app/config.js';
import { type Activity, listActivity } from '../../audit/activity.js';
import { ConfigError } from '../../common/errors.js';
import { oneLine } from '../../privacy/invisible.js';
import { readTable } from '../../settings/resolve.js';
import type { SettingTable } from '../../settings/setting.js';
import { keyword, pastTime, text, wholeNumber } from '../../settings/types.js';
import { openStore } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { columns, jsonFlag, print, wantsJson } from '../terminal.js';

const filters = {
  tool: { description: 'Only this tool, or those that a glob matches', type: text, flag: '--tool NAME' },
  caller: { description: 'Only this caller', type: text, flag: '--caller ID' },
  outcome: {
    description: 'success, refused or error',
    type: () => keyword(['success', 'refused', 'error']),
    flag: '--outcome WORD',
  },
  since: { description: 'A date, or a length of time such as 2h or 7d', type: pastTime, flag: '--since WHEN' },
  limit: {
    description: 'How many calls to show; by default 50',
    type: wholeNumber(1, 1_000_000),
    default: 50,
    flag: '--limit N',
  },
} as const satisfies SettingTable;

export const help = `Lists the calls of the last 30 days, newest first: all but the reads that succeeded.

${columns(
  Object.values(filters).map(({ flag, description }) => [flag, description]),
  '  ',
)}

Prints JSON when piped, or with --json. --sandbox shows the rehearsals, and --state-dir another state folder.`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { names, settings } = await readCommandLine(argv, context, [jsonFlag, ...Object.values(filters)]);
  if (names.length > 0)
    throw new ConfigError(`"activity" takes flags alone. For one tool: specgate activity --tool ${names[0]}`);
  const store = openStore(readStoreOptions(settings));
  const filter = { ...readTable(filters, settings), limit: settings.get(filters.limit) };
  const activity = store.exists() ? await store.transact((transaction) => listActivity(transaction, filter)) : [];
  if (wantsJson(settings)) print(JSON.stringify({ activity }));
  else if (activity.length === 0) print(`No such call is on record in ${store.location}.`);
  else
    print(
      columns([['TIME (UTC)', 'CALLER', 'TOOL', 'OUTCOME', 'REQUEST', 'RULE', 'ANSWERED BY'], ...activity.map(toRow)]),
    );
  return 0;
}

function toRow({ time, caller, tool, outcome, code, method, path, rule, approval }: Activity): string[] {
  const request = method ? `${method} ${path}` : '';
  return [
    time.slice(0, 19).replace('T', ' '),
    caller,
    tool,
    code ?? outcome,
    request,
    rule ?? '',
    approval?.by ?? '',
  ].map(oneLine);
}
