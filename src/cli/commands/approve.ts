import { readStoreOptions } from '../../app/config.js';
import { ConfigError } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { APPROVAL_MINUTES, type Approval, answerApproval, waitingApprovals } from '../../policy/approval.js';
import { openStore, type Store, type StoreOptions } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { confirm, requireTerminal } from '../confirm.js';
import { columns, print } from '../terminal.js';

export const help = `Shows exactly what a waiting call will do, and asks you. It needs a terminal.
A yes covers one execution of that call, for ${APPROVAL_MINUTES} minutes at most: a payment also needs its preview's token to last.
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
  const all = [...(await waitingIn(options, false)), ...(await waitingIn(options, true))];
  const [chosen, ...others] = all.filter(({ approval }) => id === undefined || approval.id === id.toLowerCase());
  if (!chosen) {
    const hint = `A call waits ${APPROVAL_MINUTES} minutes. If the server has another state folder, give --state-dir.`;
    if (id !== undefined) throw new ConfigError(`No call waits as ${id} in ${place}. ${hint}`);
    print(`No call waits in ${place}. ${hint}`);
    return 0;
  }
  if (others.length === 0) return decide(chosen);
  print(`${columns(all.map(toRow))}\n\nSee one in full with: specgate approve ID`);
  return 0;
}

async function waitingIn(options: StoreOptions, sandbox: boolean): Promise<Waiting[]> {
  const store = openStore({ ...options, sandbox });
  const approvals = store.exists() ? await store.transact(waitingApprovals) : [];
  return approvals.map((approval) => ({ approval, store, sandbox }));
}

function toRow({ approval, sandbox }: Waiting): string[] {
  return [approval.id, sandbox ? 'sandbox' : 'live', clip(approval.text.split('\n', 2).join(' '), 160)];
}

async function decide({ approval, store, sandbox }: Waiting): Promise<number> {
  print(`${sandbox ? 'Sandbox: nothing real will happen.\n' : ''}${approval.text.replaceAll('\n', '\n  ')}\n`);
  const granted = await confirm('Approve this, once?');
  if (!(await store.transact((transaction) => answerApproval(transaction, approval, granted)))) {
    throw new ConfigError('The call no longer waits. Have the agent repeat it, then approve the new id.');
  }
  print(granted ? 'Approved. Tell the agent to repeat the call.' : 'Refused. Nothing will be sent.');
  return granted ? 0 : 1;
}
