import { readStoreOptions } from '../../app/config.js';
import { ConfigError } from '../../common/errors.js';
import { moveStore } from '../../store/move.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { print } from '../terminal.js';

export const help = `Moves all that the state folder's ledger holds into the database that SPECGATE_DATABASE_URL names.
From then on, a server that uses the folder refuses to pay. If the move is cut short, run it again.
--sandbox moves the rehearsals, and --state-dir another ledger.`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { names, settings } = await readCommandLine(argv, context);
  const { databaseUrl, ...options } = readStoreOptions(settings);
  if (names.length > 0 || databaseUrl === undefined) {
    throw new ConfigError(
      'Set SPECGATE_DATABASE_URL to the database, and run "specgate move-ledger" with no other word.',
    );
  }
  const { from, to, payments } = await moveStore({ ...options, databaseUrl });
  print(
    payments === undefined
      ? `The ledger in ${from} was moved to ${to} already.`
      : `Moved the ledger in ${from} to ${to}, with ${payments} ${payments === 1 ? 'payment' : 'payments'}.`,
  );
  return 0;
}
