/** Picks the command, and turns its outcome into the exit code. */
import { knownOverlays } from '../app/config.js';
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { VERSION } from '../common/version.js';
import type { Overlay } from '../tools/overlay.js';
import type { CommandContext } from './command.js';
import { commands, DEFAULT_COMMAND } from './command-list.js';
import { print, warn } from './terminal.js';

const BAD_SETUP = 2;

/** Runs the executable, with any overlays of your own in place of the default ones, and ends the process. */
export async function runCli(
  argv: readonly string[],
  { overlays = [] }: { overlays?: readonly Overlay[] } = {},
): Promise<never> {
  // A reader that goes away, such as `head` or a client that died, must not stop a payment from being recorded.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const code = await dispatch(argv, { overlays, env: { ...process.env }, commandNames: [...commands.keys()] }).catch(
    (error: unknown) => {
      warn(error instanceof CallError ? `${error.code}: ${error.message}` : getMessage(error));
      return error instanceof ConfigError ? BAD_SETUP : 1;
    },
  );
  // Batched lines go out at the end of this turn.
  await new Promise((turned) => setImmediate(turned));
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  // Kept-alive connections and reads in flight would hold the process open.
  process.exit(code);
}

async function dispatch(argv: readonly string[], context: CommandContext): Promise<number> {
  const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv;
  const [first = '', ...rest] = words;
  const has = (...flags: string[]): boolean => words.some((word) => flags.includes(word));
  const upstreams = knownOverlays(context.overlays).map(({ name }) => name.toLowerCase());
  const isImplied = first === '' || first.startsWith('-') || upstreams.includes(first.toLowerCase());
  const name = isImplied ? DEFAULT_COMMAND : first;
  const listing = commands.get(name);
  if (!listing) {
    const cure = suggestion(name, [...commands.keys(), ...upstreams]) || ' See "specgate --help".';
    throw new ConfigError(`There is no command "${name}".${cure}`);
  }

  if (has('--help', '-h')) {
    const { helpOn, overview } = await import('./help.js');
    print(isImplied ? overview(context) : await helpOn(name, listing, context));
  } else if (has('--version', '-v')) print(VERSION);
  else return (await listing.load()).run(isImplied ? words : rest, context);
  return 0;
}
