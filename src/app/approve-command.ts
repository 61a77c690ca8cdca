/** The command that an agent passes on to its user. It works when pasted, from any folder and with nothing on the PATH. */
import { fileURLToPath } from 'node:url';
import { LOCAL_CALLER } from '../common/caller.js';
import type { StoreOptions } from '../store/store.js';

const IS_WINDOWS = process.platform === 'win32';

export function adviseOnApproving(id: string, caller: string, { stateDir, databaseUrl }: StoreOptions): string {
  // Whoever signed in is on another machine.
  if (caller !== LOCAL_CALLER.id)
    return `The server's operator can answer with specgate approve ${id}. Tell the user, and repeat this exact call once it is approved.`;
  // This module is bundled into a file of dist/. PowerShell would take a quoted program for a string.
  const program = [IS_WINDOWS ? 'node' : process.execPath, fileURLToPath(new URL('./cli.js', import.meta.url))];
  const command = [...program, 'approve', id, ...(databaseUrl ? [] : ['--state-dir', stateDir])].map(quoteForShell);
  const where = databaseUrl ? 'their own terminal, with SPECGATE_DATABASE_URL set' : 'their own terminal';
  return (
    `The user answers with specgate approve ${id}, which the next line gives in full. Ask them to paste that line into ` +
    `${where}, then repeat this exact call. Never run it yourself.\n${command.join(' ')}`
  );
}

function quoteForShell(word: string): string {
  if (IS_WINDOWS) return /^[\w./:\\-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
