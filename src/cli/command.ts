import type { Environment } from '../settings/sources.js';
import type { Overlay } from '../tools/overlay.js';

export interface CommandContext {
  /** The overlays of a project that was made with `specgate init`. */
  readonly overlays: readonly Overlay[];
  readonly env: Environment;
  readonly commandNames: readonly string[];
}

/** The API of the project whose `server.js` is running, if one is. */
export function findProjectApi({ overlays }: CommandContext): string | undefined {
  return overlays.find(({ api }) => api)?.name;
}

export interface Command {
  /** Gives the exit code. A `ConfigError` or `CallError` that it throws is printed as one line. */
  run(argv: readonly string[], context: CommandContext): Promise<number>;
  /** What `--help` says below the command's usage. */
  readonly help?: string;
}
