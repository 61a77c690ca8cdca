import { loadApp } from '../../app/app.js';
import { knownOverlays, listApiNames } from '../../app/config.js';
import type { JsonSchema } from '../../common/json.js';
import { findTool, refuseBlocked } from '../../pipeline/find.js';
import { describeTool } from '../../pipeline/validate.js';
import { oneLine } from '../../privacy/invisible.js';
import type { RegisteredTool } from '../../tools/registry.js';
import type { ListedTool } from '../../tools/tool-server.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { columns, jsonFlag, print, wantsJson, warn } from '../terminal.js';

export const help = 'A * marks a decision that depends on the call. Prints JSON when piped, or with --json.';

interface Row {
  readonly name: string;
  readonly effect: string;
  readonly decision: string;
  readonly reason: string;
  /** What may change the decision for one call. */
  readonly dependsOn?: readonly string[];
}

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const config = await readCommandLine(argv, context, [jsonFlag]);
  const last = config.names.at(-1);
  const upstreams = [...knownOverlays(config.overlays).map(({ name }) => name), ...listApiNames(config)];
  const wanted = upstreams.some((name) => name.toLowerCase() === last?.toLowerCase()) ? undefined : last;
  const { toolServer, services } = await loadApp(
    { ...config, names: wanted ? config.names.slice(0, -1) : config.names },
    {},
    warn,
  );
  const toRow = (tool: RegisteredTool): Row => ({
    name: tool.name,
    effect: tool.definition.effect,
    ...services.policy.explain(tool),
  });

  if (wanted) {
    const found = findTool(services, wanted);
    refuseBlocked(services, found);
    const tool = { ...toRow(found), ...describeTool(found, services) };
    print(wantsJson(config.settings) ? JSON.stringify(tool) : describe(tool));
    return 0;
  }
  const listed = new Map(toolServer.tools.map((tool) => [tool.name, tool]));
  const all = services.registry.tools.map(toRow);
  const tools = all.filter(({ name }) => listed.has(name)).map((row) => ({ ...row, ...listed.get(row.name) }));
  // The operations of a large API are reached through the listed tools.
  const unlisted = all.filter(({ name, decision }) => decision !== 'deny' && !listed.has(name));
  const blocked = all.filter(({ decision }) => decision === 'deny');
  const rows = [...tools, ...unlisted, ...blocked].map(({ name, effect, decision, reason, dependsOn }) => [
    name,
    effect,
    dependsOn ? `${decision}*` : decision,
    explain({ reason, dependsOn }),
  ]);
  const table = (): string => columns([['TOOL', 'EFFECT', 'DECISION', 'WHY'], ...rows]);
  print(wantsJson(config.settings) ? JSON.stringify({ tools, unlisted, blocked }) : table());
  return 0;
}

function describe({ name, effect, decision, reason, dependsOn, description, inputSchema }: Row & ListedTool): string {
  const rows = Object.entries(inputSchema.properties).map(([argument, schema]) => [
    argument,
    inputSchema.required?.includes(argument) ? 'required' : 'optional',
    describeType(schema),
    typeof schema.description === 'string' ? oneLine(schema.description) : '',
  ]);
  return [
    `${name} (${effect}; ${decision}: ${explain({ reason, dependsOn })})`,
    description,
    columns(rows, '  ') || '  No arguments.',
  ].join('\n\n');
}

function explain({ reason, dependsOn }: Pick<Row, 'reason' | 'dependsOn'>): string {
  return dependsOn ? oneLine(`${reason}; depends on the call: ${dependsOn.join('; ')}`) : reason;
}

function describeType(schema: JsonSchema): string {
  return Array.isArray(schema.enum) ? schema.enum.join('|') : String(schema.type ?? 'any');
}
