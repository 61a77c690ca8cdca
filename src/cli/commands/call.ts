import { text } from 'node:stream/consumers';
import { loadApp } from '../../app/app.js';
import { ConfigError, getMessage } from '../../common/errors.js';
import { parseExactJson } from '../../common/exact-json.js';
import { listenForStop } from '../../common/stop-signals.js';
import { dryRun } from '../../pipeline/dry-run.js';
import { escapeHidden } from '../../policy/question.js';
import type { Setting } from '../../settings/setting.js';
import { onOrOff } from '../../settings/types.js';
import type { CallResult } from '../../tools/tool-server.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { formatDryRun } from '../dry-run-report.js';
import { jsonFlag, print, wantsJson, warn } from '../terminal.js';

export const help = `The arguments are one JSON object; "-" reads it from stdin.
Prints JSON when piped, or with --json. A tool error goes to stderr, and the exit code is 1.
--dry-run prints the decision, the rule behind it and the exact request, and sends nothing.

Example: specgate call lax_search_agents '{"query":"voice"}' --sandbox`;

const dryRunFlag = { description: 'Send nothing', type: onOrOff, flag: '--dry-run' } as const satisfies Setting;

const EXAMPLE = `as in: specgate call lax_list_jobs '{"limit":3}'`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const config = await readCommandLine(argv, context, [jsonFlag, dryRunFlag]);
  const names = [...config.names];
  // Whatever could not be a name was meant as the arguments.
  const json = /^[A-Za-z][\w-]*$/.test(names.at(-1) ?? '') ? '{}' : names.pop();
  const tool = names.pop();
  if (json === undefined || tool === undefined)
    throw new ConfigError(`Name a tool, ${EXAMPLE}. "specgate tools" lists them.`);
  const args = argumentsIn(json === '-' ? await text(process.stdin) : json);

  const { toolServer, services } = await loadApp({ ...config, names }, { keepsActivity: true }, warn);
  if (config.settings.get(dryRunFlag)) {
    print(await formatDryRun(await dryRun(services, tool, args), wantsJson(config.settings)));
    return 0;
  }
  // Ctrl-C cancels a read. A write runs on, so that its outcome is recorded and shown.
  const result = await toolServer.call(tool, args, {
    signal: listenForStop(),
    progress: process.stderr.isTTY ? warn : undefined,
  });

  if (result.isError) warn(formatText(result));
  else if (wantsJson(config.settings)) process.stdout.write(`${formatJson(result)}\n`);
  else print(await readable(result));
  await toolServer.drain();
  return result.isError ? 1 : 0;
}

function argumentsIn(json: string): unknown {
  try {
    return parseExactJson(json);
  } catch (error) {
    throw new ConfigError(`The arguments are not JSON (${getMessage(error)}). Give one object in quotes, ${EXAMPLE}.`);
  }
}

function formatText({ content }: CallResult): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

function formatJson({ content, structuredContent }: CallResult): string {
  const file = content.find((block) => block.type !== 'text');
  const base64 = file?.type === 'image' ? file.data : file?.resource.blob;
  // Data keeps its control characters, and JSON by itself leaves some of them to drive the terminal.
  return escapeHidden(JSON.stringify({ ...structuredContent, ...(base64 && { base64 }) }), 'json');
}

async function readable({ structuredContent }: CallResult): Promise<string> {
  const { stringify } = await import('yaml');
  return stringify(structuredContent, { lineWidth: process.stdout.columns, aliasDuplicateObjects: false }).trimEnd();
}
