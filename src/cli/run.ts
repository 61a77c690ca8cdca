/** Picks the command, and turns its outcome into the exit code. */
import { knownOverlays } from '../app/config.js';
import { flushLines } from '../common/batched-lines.js';
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import { whenStopped } from '../common/stop-signals.js';
import { suggestion } from '../common/suggest.js';
import { VERSION } from '../common/version.js';
import type { Overlay } from '../tools/overlay.js';
import type { CommandContext } from './command.js';
import { commands, DEFAULT_COMMAND } from './command-list.js';
import { print, warn } from './terminal.js';

const BAD_SETUP = 2;
const UNREAD_OUTPUT_MS = 1000;

interface CommandCall {
  readonly name: string;
  /** No command was named, so the default one runs. */
  readonly isImplied: boolean;
  readonly args: readonly string[];
}

/** Runs the executable, with any overlays of your own in place of the default ones, and ends the process. */
export async function runCli(
  argv: readonly string[],
  { overlays = [] }: { overlays?: readonly Overlay[] } = {},
): Promise<never> {
  // A reader that goes away, such as `head` or a client that died, must not stop a payment from being recorded.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  let code: number;
  let isServer = false;
  try {
    const command = findCommand(argv, overlays);
    isServer = command.name === DEFAULT_COMMAND;
    code = await dispatch(command, { overlays, env: { ...process.env }, commandNames: [...commands.keys()] });
  } catch (error) {
    warn(error instanceof CallError ? `${error.code}: ${error.message}` : getMessage(error));
    code = error instanceof ConfigError ? BAD_SETUP : 1;
  }
  // A pager may take its time, until a signal comes. A server's client may never read again.
  await flushOutput(isServer ? Promise.resolve() : whenStopped());
  // Kept-alive connections and reads in flight would hold the process open.
  process.exit(code);
}

function listUpstreams(overlays: readonly Overlay[]): string[] {
  return knownOverlays(overlays).map(({ name }) => name.toLowerCase());
}

function findCommand(argv: readonly string[], overlays: readonly Overlay[]): CommandCall {
  const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv;
  const [first = '', ...rest] = words;
  const isImplied = first === '' || first.startsWith('-') || listUpstreams(overlays).includes(first.toLowerCase());
  return isImplied ? { name: DEFAULT_COMMAND, isImplied, args: words } : { name: first, isImplied, args: rest };
}

async function dispatch({ name, isImplied, args }: CommandCall, context: CommandContext): Promise<number> {
  const listing = commands.get(name);
  if (!listing) {
    const cure =
      suggestion(name, [...commands.keys(), ...listUpstreams(context.overlays)]) || ' See "specgate --help".';
    throw new ConfigError(`There is no command "${name}".${cure}`);
  }

  const has = (...flags: string[]): boolean => args.some((word) => flags.includes(word));
  if (has('--help', '-h')) {
    const { helpOn, overview } = await import('./help.js');
    print(isImplied ? overview(context) : await helpOn(name, listing, context));
  } else if (has('--version', '-v')) print(VERSION);
  else return (await listing.load()).run(args, context);
  return 0;
}

/** Resolves when stdout and stderr have been read, or soon after `impatient` does. */
async function flushOutput(impatient: Promise<void>): Promise<void> {
  // A call that has just ended is logged within this turn.
  await new Promise((turned) => setImmediate(turned));
  flushLines();
  const flushed = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done)));
  const givenUp = impatient.then(() => new Promise((late) => setTimeout(late, UNREAD_OUTPUT_MS)));
  await Promise.race([Promise.all(flushed), givenUp]);
}
