/** Writes the reference and the policy file's schema from the definitions. */
import * as z from 'zod';
import { createApp } from '../../src/app/app.js';
import { buildSettingTree } from '../../src/app/config.js';
import { readOptions } from '../../src/app/options.js';

const { top, sections } = buildSettingTree([]);
const code = (text) => (text === undefined ? '' : `\`${text}\``);

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

function typeOf(schema) {
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.items?.properties) return `list of {${Object.keys(schema.items.properties).join(', ')}}`;
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  const [least, most] = [schema.minimum ?? schema.minLength, schema.maximum ?? schema.maxLength];
  return most === undefined ? (schema.type ?? 'any') : `${schema.type}, ${least ?? 0} to ${most}`;
}

function toolSection({ name, description, inputSchema }, { registry, policy }) {
  const tool = registry.find(name);
  const rows = Object.entries(inputSchema.properties).map(([argument, schema]) => [
    code(argument) + (inputSchema.required?.includes(argument) ? ' (required)' : ''),
    typeOf(schema),
    schema.description ?? '',
  ]);
  const effect = `Effect: ${tool.definition.effect}.${policy.explain(tool).decision === 'ask' ? ' A person approves each call.' : ''}`;
  return [
    `### ${name}`,
    `${description} ${effect}`,
    ...(rows.length > 0 ? [table(['Argument', 'Type', 'Meaning'], rows)] : []),
  ];
}

function settingRows(settings, prefix = '') {
  return Object.entries(settings).map(([key, { flag, env = [], description, default: value }]) => [
    code(prefix + key),
    [flag, ...env].filter(Boolean).map(code).join(', '),
    code(Array.isArray(value) ? JSON.stringify(value) : value),
    description,
  ]);
}

export function reference() {
  const { toolServer, services } = createApp(
    readOptions({ sandbox: true, taskmarket: { role: ['hire', 'earn'] } }, {}).config,
  );
  const rows = [...settingRows(top), ...[...sections].flatMap(([name, settings]) => settingRows(settings, `${name}.`))];
  return `${[
    '<!-- Written by `npm run docs`. Do not edit. -->\n# Reference',
    '## Settings',
    'A flag beats a variable, which beats the [policy file](policy.md). That file takes every key but `config` and `refresh`. The keys are also the options of `createServer` and `startHttp`.',
    table(['Key', 'Flag or variable', 'Default', 'Meaning'], rows),
    '## Tools',
    'With one upstream served, `taskmarket_` and `cerase_` are left off the names. TaskMarket serves its writes by [role](markets.md). The [discovery](your-own-api.md#large-apis) and [script](scripts.md) tools have their own pages.',
    ...toolServer.tools.flatMap((tool) => toolSection(tool, services)),
    '## Prompts',
    table(
      ['Prompt', 'Teaches'],
      toolServer.prompts.map(({ name, description }) => [code(name), description]),
    ),
  ].join('\n\n')}\n`;
}

/** The file takes one item in place of a list of one. */
function orOneItem({ jsonSchema }) {
  if (jsonSchema.type !== 'array') return;
  const { items, minItems } = jsonSchema;
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  jsonSchema.anyOf = [{ type: 'array', items, minItems }, items];
}

function schemaOf(settings, more = {}) {
  const properties = Object.entries(settings).map(([key, { type, description, default: value }]) => {
    const { $schema: _, ...schema } = z.toJSONSchema(type(), {
      io: 'input',
      unrepresentable: 'any',
      override: orOneItem,
    });
    return [key, { description, ...schema, default: value }];
  });
  return { type: 'object', properties: { ...Object.fromEntries(properties), ...more }, additionalProperties: false };
}

export function policySchema() {
  const { config: _, refresh: __, ...settings } = top;
  const ofSections = Object.fromEntries([...sections].map(([name, section]) => [name, schemaOf(section)]));
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $comment: 'Written by `npm run docs`. Do not edit.',
    title: 'specgate policy file',
    ...schemaOf(settings, { ...ofSections, $schema: { type: 'string' } }),
  };
}
