import { basename } from 'node:path';
import { buildSettingTree, knownOverlays } from '../app/config.js';
import type { Overlay } from '../tools/overlay.js';
import { type CommandContext, findProjectApi } from './command.js';
import { commands, DEFAULT_COMMAND, type Listing } from './command-list.js';
import { columns } from './terminal.js';

type Example = readonly [args: string, purpose: string];

const EXAMPLES: readonly Example[] = [
  ['tools --sandbox', 'See the tools, with no network, key or wallet'],
  [`call lax_list_jobs '{"limit":3}' --sandbox`, 'Try one'],
  ['config claude-desktop --read-only', 'Set up a client that cannot write'],
  ['serve --spec api.yaml', "Serve any API's reads"],
];

const PROJECT_EXAMPLES: readonly Example[] = [
  ['tools', 'See the tools'],
  ['doctor', 'Check the base URL and the credentials'],
  ['config claude-desktop', 'Set up a client'],
];

/** A project's help speaks of its own program and API, and not of the built-in upstreams. */
function describeProgram(context: CommandContext): {
  program: string;
  overlays: readonly Overlay[];
  examples: readonly Example[];
} {
  const { overlays } = context;
  return findProjectApi(context)
    ? { program: `node ${basename(String(process.argv[1]))}`, overlays, examples: PROJECT_EXAMPLES }
    : { program: 'specgate', overlays: knownOverlays(overlays), examples: EXAMPLES };
}

export function overview(context: CommandContext): string {
  const { program, overlays, examples } = describeProgram(context);
  const upstreams = overlays.flatMap(({ name, api }) => (api ? [name] : []));
  const commandLines = examples.map(([args, purpose]) => [`${program} ${args}`, purpose]);
  return [
    'specgate serves APIs as MCP tools that are safe to hand to an agent.',
    `Commands:\n${columns(
      [...commands].map(([name, { usage, summary }]) => [`${name} ${usage}`, summary]),
      '  ',
    )}`,
    `Upstreams: ${upstreams.join(', ')}`,
    `Examples:\n${columns(commandLines, '  ')}`,
    `"${program} ${DEFAULT_COMMAND} --help" lists the flags: --read-only, --config, --http, --spec and more.`,
  ].join('\n\n');
}

export async function helpOn(name: string, listing: Listing, context: CommandContext): Promise<string> {
  const { program, overlays } = describeProgram(context);
  const { help } = await listing.load();
  const { top } = buildSettingTree(overlays);
  const flags = [top, ...overlays.map(({ settings = {} }) => settings)]
    .flatMap((table) => Object.values(table))
    .flatMap(({ flag, description }) => (flag ? [[flag, description]] : []));
  const aboutFlags =
    name === DEFAULT_COMMAND
      ? `Flags:\n${columns(flags, '  ')}`
      : `It takes the flags of "${program} ${DEFAULT_COMMAND}".`;
  const usage = `Usage: ${program} ${name} ${listing.usage}`.trimEnd();
  return [usage, `${listing.summary}.`, help?.trimEnd(), listing.serves && aboutFlags].filter(Boolean).join('\n\n');
}
