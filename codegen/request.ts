/** The command line of `generate`. */
import { parseArgs } from 'node:util';
import { ConfigError, getMessage } from '../src/common/errors.js';
import { suggestion } from '../src/common/suggest.js';
import type { ApiEntry } from './project.js';

export const help = `Builds generated/ from the specs that openapi/apis.yaml lists, and reports what changed for the tools.

  --check          Write nothing; exit with 1 if generated/ is out of date
  --pull [API...]  First fetch the published documents, in place of the specs
  --from SOURCE    With --pull and one API: fetch it from this URL or file
  --root DIR       The project's folder (default: the current one)`;

const OPTIONS = {
  check: { type: 'boolean' },
  pull: { type: 'boolean' },
  from: { type: 'string' },
  root: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

interface Request {
  readonly check?: boolean;
  readonly pull?: boolean;
  readonly from?: string;
  readonly root?: string;
  readonly help?: boolean;
  readonly names: readonly string[];
}

export function parseRequest(argv: readonly string[]): Request {
  const known = Object.keys(OPTIONS).map((name) => `--${name}`);
  for (const token of parseArgs({ args: [...argv], options: OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind !== 'option' || Object.hasOwn(OPTIONS, token.name)) continue;
    throw new ConfigError(`There is no flag ${token.rawName}.${suggestion(token.rawName, known) || ' See --help.'}`);
  }
  try {
    const { values, positionals } = parseArgs({ args: [...argv], options: OPTIONS, allowPositionals: true });
    return { ...values, names: positionals };
  } catch (error) {
    throw new ConfigError(`${getMessage(error).split(/\.\s/)[0]}. See --help.`);
  }
}

/** Where to pull each API from, by name. */
export function resolveOrigins({ pull, from, names }: Request, apis: readonly ApiEntry[]): Map<string, string> {
  if (!pull) {
    if (from === undefined && names.length === 0) return new Map();
    throw new ConfigError(
      `${names[0] ?? '--from'} goes with --pull. Without it, every API is generated from its spec.`,
    );
  }
  const known = apis.map(({ name }) => name);
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined) {
    throw new ConfigError(`There is no API "${stray}".${suggestion(stray, known) || ` Use ${known.join(', ')}.`}`);
  }
  const chosen = apis.filter(({ name, published }) => (names.length > 0 ? names.includes(name) : (from ?? published)));
  if (from !== undefined && chosen.length > 1) throw new ConfigError('Name one API: --pull API --from SOURCE.');
  if (chosen.length === 0) throw new ConfigError('No API has a "published" URL in apis.yaml. Add one, or give --from.');
  return new Map(
    chosen.map(({ name, published }) => {
      const origin = from ?? published;
      if (!origin) throw new ConfigError(`${name} has no "published" URL in apis.yaml. Add one, or give --from.`);
      return [name, origin];
    }),
  );
}
