import { assembleFully } from '../../app/assemble.js';
import { knownOverlays } from '../../app/config.js';
import type { JsonSchema } from '../../common/json.js';
import { oneLine } from '../../privacy/invisible.js';
import { type Entry, exposedEntry, isExposed } from '../../tools/catalogue.js';
import type { ListedTool } from '../../tools/tool-server.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { columns, jsonFlag, print, wantsJson, warn } from '../terminal.js';

export const help = 'Prints JSON when piped, or with --json.';

interface Row {
  readonly name: string;
  readonly effect: string;
  readonly decision: string;
  readonly reason: string;
}

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const setup = await readCommandLine(argv, context, [jsonFlag]);
  const last = setup.names.at(-1);
  const wanted = knownOverlays(setup.overlays).some(({ name }) => name === last?.toLowerCase()) ? undefined : last;
  const { gate, catalogue } = await assembleFully(
    { ...setup, names: wanted ? setup.names.slice(0, -1) : setup.names },
    {},
    warn,
  );
  const entries = new Map(catalogue.map((entry) => [entry.name, entry]));
  const listed = new Map(gate.tools.map((tool) => [tool.name, { ...rowOfListed(tool, entries), ...tool }]));

  if (wanted) {
    const tool = listed.get(wanted) ?? { ...rowOf(exposedEntry(entries, wanted)), ...gate.describe(wanted) };
    print(wantsJson(setup.settings) ? JSON.stringify(tool) : describe(tool));
    return 0;
  }
  const tools = [...listed.values()];
  // The operations of a large API are reached through the listed tools.
  const unlisted = catalogue.filter((entry) => isExposed(entry) && !listed.has(entry.name)).map(rowOf);
  const blocked = catalogue.filter((entry) => !isExposed(entry)).map(rowOf);
  const rows = [...tools, ...unlisted, ...blocked].map(({ name, effect, decision, reason }) => [
    name,
    effect,
    decision,
    reason,
  ]);
  const table = (): string => columns([['TOOL', 'EFFECT', 'DECISION', 'WHY'], ...rows]);
  print(wantsJson(setup.settings) ? JSON.stringify({ tools, unlisted, blocked }) : table());
  return 0;
}

function rowOf({ name, tool, verdict }: Entry): Row {
  return { name, effect: tool.effect, ...verdict };
}

function rowOfListed({ name, annotations }: ListedTool, entries: ReadonlyMap<string, Entry>): Row {
  const entry = entries.get(name);
  if (entry) return rowOf(entry);
  return {
    name,
    effect: annotations.readOnlyHint ? 'read' : 'write',
    decision: 'allow',
    reason: 'each operation has its own',
  };
}

function describe({ name, effect, decision, reason, description, inputSchema }: Row & ListedTool): string {
  const rows = Object.entries(inputSchema.properties).map(([argument, schema]) => [
    argument,
    inputSchema.required?.includes(argument) ? 'required' : 'optional',
    describeType(schema),
    typeof schema.description === 'string' ? oneLine(schema.description) : '',
  ]);
  return [`${name} (${effect}; ${decision}: ${reason})`, description, columns(rows, '  ') || '  No arguments.'].join(
    '\n\n',
  );
}

function describeType(schema: JsonSchema): string {
  return Array.isArray(schema.enum) ? schema.enum.join('|') : String(schema.type ?? 'any');
}
