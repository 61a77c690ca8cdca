import { readStoreOptions } from '../../app/config.js';
import { ConfigError } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { readUserName } from '../../common/user-name.js';
import { APPROVAL_MINUTES, type Approval, answerApproval, listApprovals } from '../../policy/approval.js';
import { openStore, type Store, type StoreOptions } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { confirm, requireTerminal } from '../confirm.js';
import { columns, print } from '../terminal.js';

export const help = `Shows exactly what a waiting call will do, and asks you. It needs a terminal.
A yes covers one execution of that call, and is good for ${APPROVAL_MINUTES} minutes, or until a preview's token expires.
A no lasts ${APPROVAL_MINUTES} minutes too. Give the ID again to take it back.
Without an ID it takes the one call that waits, or lists them all.
If the server has --state-dir, SPECGATE_STATE_DIR, SPECGATE_DATABASE_URL or a stateDir in its --config, give the same here.

Example: specgate approve 3fa91c07be`;

interface Waiting {
  readonly approval: Approval;
  readonly store: Store;
  readonly sandbox: boolean;
}

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { names, settings } = await readCommandLine(argv, context);
  const [id, another] = names;
  if (another !== undefined) throw new ConfigError('Approve one call at a time: specgate approve ID.');
  requireTerminal('approve');

  const options = readStoreOptions(settings);
  const place = options.databaseUrl ? 'the database' : options.stateDir;
  // A person may take a refusal back, by its id.
  const statuses = id === undefined ? (['waiting'] as const) : (['waiting', 'refused'] as const);
  const all = [...(await listIn(options, false, statuses)), ...(await listIn(options, true, statuses))];
  const [chosen, ...others] = all.filter(({ approval }) => id === undefined || approval.id === id.toLowerCase());
  if (!chosen) {
    const hint = `A call waits ${APPROVAL_MINUTES} minutes. If the server has another state folder, give --state-dir.`;
    if (id !== undefined) throw new ConfigError(`No call waits as ${id} in ${place}. ${hint}`);
    print(`No call waits in ${place}. ${hint}`);
    return 0;
  }
  if (others.length === 0) return decide(chosen);
  print(`${columns(toRows(all))}\n\nSee one in full with: specgate approve ID`);
  return 0;
}

async function listIn(
  options: StoreOptions,
  sandbox: boolean,
  statuses: readonly Approval['status'][],
): Promise<Waiting[]> {
  const store = openStore({ ...options, sandbox });
  const approvals = store.exists() ? await store.transact((transaction) => listApprovals(transaction, statuses)) : [];
  return approvals.map((approval) => ({ approval, store, sandbox }));
}

/** Each row shows the lines that the fewest others share, so that look-alikes can be told apart. */
function toRows(all: readonly Waiting[]): string[][] {
  const counts = new Map<string, number>();
  const questions = all.map(({ approval }) => [...new Set(approval.text.split('\n').slice(1))]);
  for (const line of questions.flat()) counts.set(line, (counts.get(line) ?? 0) + 1);
  return all.map(({ approval: { id, tool }, sandbox }, index) => {
    const [first = '', ...others] = questions[index] ?? [];
    const rarest = others
      .filter((line) => (counts.get(line) ?? 0) < (counts.get(first) ?? 0))
      .sort((one, other) => (counts.get(one) ?? 0) - (counts.get(other) ?? 0));
    const shown = [first, ...rarest.slice(0, 2)].map((line) => clip(line.trim(), 100));
    return [id, sandbox ? 'sandbox' : 'live', tool, shown.join('  ')];
  });
}

async function decide({ approval, store, sandbox }: Waiting): Promise<number> {
  print(`${sandbox ? 'Sandbox: nothing real will happen.\n' : ''}${approval.text.replaceAll('\n', '\n  ')}\n`);
  const granted = await confirm('Approve this, once?');
  const by = `terminal:${readUserName()}`;
  if (!(await store.transact((transaction) => answerApproval(transaction, approval, { granted, by })))) {
    throw new ConfigError('The call no longer waits. Have the agent repeat it, then approve the new id.');
  }
  print(granted ? 'Approved. Tell the agent to repeat the call.' : 'Refused. Nothing will be sent.');
  return granted ? 0 : 1;
}
