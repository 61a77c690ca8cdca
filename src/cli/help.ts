import { knownOverlays, settingTreeOf } from '../app/setup.js';
import { settingsIn } from '../settings/sources.js';
import type { CommandContext } from './command.js';
import { commands, DEFAULT_COMMAND, type Listing } from './commands.js';
import { columns } from './terminal.js';

const EXAMPLES = [
  ['specgate tools --sandbox', 'See the tools, with no network, key or wallet'],
  [`specgate call lax_list_jobs '{"limit":3}' --sandbox`, 'Try one'],
  ['specgate config claude-desktop --read-only', 'Set up a client that cannot write'],
  ['specgate serve --spec api.yaml', "Serve any API's reads"],
];

export function overview({ overlays }: CommandContext): string {
  const upstreams = knownOverlays(overlays).flatMap(({ name, api }) => (api ? [name] : []));
  return [
    'specgate serves APIs as MCP tools that are safe to hand to an agent.',
    `Commands:\n${columns(
      [...commands].map(([name, { usage, summary }]) => [`${name} ${usage}`, summary]),
      '  ',
    )}`,
    `Upstreams: ${upstreams.join(', ')}`,
    `Examples:\n${columns(EXAMPLES, '  ')}`,
    `"specgate ${DEFAULT_COMMAND} --help" lists the flags: --read-only, --config, --http, --spec and more.`,
  ].join('\n\n');
}

export async function helpOn(name: string, listing: Listing, { overlays }: CommandContext): Promise<string> {
  const { help } = await listing.load();
  const flags = settingsIn(settingTreeOf(overlays)).flatMap(({ flag, description }) =>
    flag ? [[flag, description]] : [],
  );
  const aboutFlags =
    name === DEFAULT_COMMAND
      ? `Flags:\n${columns(flags, '  ')}`
      : `It takes the flags of "specgate ${DEFAULT_COMMAND}".`;
  const usage = `Usage: specgate ${name} ${listing.usage}`.trimEnd();
  return [usage, `${listing.summary}.`, help?.trimEnd(), listing.serves && aboutFlags].filter(Boolean).join('\n\n');
}
