/** The keywords that hold plain values, with the slips of real specs repaired. */
import { stripInvisible } from '../../src/privacy/invisible.js';
import type { SpecNode } from '../load/spec-node.js';
import { BOUNDS, COUNTS, FLAGS, flagsFor, hasType, type Schema, TYPES, type TypeName } from './schema.js';

const TYPE_ALIASES: ReadonlyMap<string, readonly TypeName[]> = new Map<string, readonly TypeName[]>([
  ...TYPES.map((type) => [type, [type]] as const),
  ['file', ['string']],
  ['int', ['integer']],
  ['long', ['integer']],
  ['float', ['number']],
  ['double', ['number']],
  ['bool', ['boolean']],
  ['any', TYPES],
]);

export function valueKeywords(node: SpecNode, has: (keyword: string) => boolean): Schema {
  const schema: Schema = {};
  if (has('type')) schema.type = readTypes(node.at('type'));
  if (isIntOrString(node)) schema.type = ['integer', 'string'];
  if (has('enum') || has('const')) Object.assign(schema, readChoices(node, schema.type));
  const format = readFormat(node);
  if (format) schema.format = format;
  const pattern = has('pattern') ? node.at('pattern').text : undefined;
  if (pattern && flagsFor(pattern) !== undefined) schema.pattern = pattern;
  for (const keyword of [...BOUNDS, ...COUNTS].filter(has)) {
    const number = readNumber(node.at(keyword));
    if (number !== undefined) schema[keyword] = number;
  }
  if (schema.multipleOf !== undefined && schema.multipleOf <= 0) delete schema.multipleOf;
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (!has(exclusive) || !node.at(exclusive).flag) continue;
    schema[exclusive] = schema[bound];
    delete schema[bound];
  }
  for (const keyword of FLAGS) if (has(keyword) && node.at(keyword).flag) schema[keyword] = true;
  const required = node.at('required').value;
  if (Array.isArray(required) && required.length > 0) schema.required = [...new Set(required.map(String))];
  const description = readProse(node.at('description'));
  if (description) schema.description = description;
  if (has('default')) schema.default = node.at('default').value;
  return schema;
}

export function readProse(node: SpecNode): string | undefined {
  return (
    stripInvisible(node.text ?? '')
      .replaceAll('\r\n', '\n')
      .trim() || undefined
  );
}

/** Swagger has no unions, so such a field is declared as a string. The server tells `8080` from `"8080"`. */
function isIntOrString(node: SpecNode): boolean {
  const isMarked = node.at('format').text === 'int-or-string' || node.at('x-kubernetes-int-or-string').flag === true;
  return isMarked && !node.at('oneOf').exists && !node.at('anyOf').exists;
}

function readTypes(node: SpecNode): TypeName[] | undefined {
  if (!node.exists) return undefined;
  const types = (Array.isArray(node.value) ? node.items() : [node]).flatMap((item) => {
    const known = TYPE_ALIASES.get(String(item.value).toLowerCase());
    if (!known) throw item.defect(`${JSON.stringify(item.value)} is not a type. Use one of ${TYPES.join(', ')}.`);
    return known;
  });
  return types.length > 0 ? [...new Set(types)] : undefined;
}

/** Unquoted YAML makes numbers of a string's choices. Where no choice has the type, the choices are believed. */
function readChoices(node: SpecNode, type: TypeName[] | undefined): Schema {
  const { value: constant } = node.at('const');
  const listed =
    constant === undefined
      ? node
          .at('enum')
          .items()
          .map(({ value }) => value)
      : [constant];
  if (listed.length === 0) return {};
  const isText = type?.filter((name) => name !== 'null').join() === 'string';
  const choices = listed.map((choice) => (isText && typeof choice !== 'object' ? String(choice) : choice));
  const fitting = choices.filter((choice) => type?.some((name) => hasType(choice, name)));
  return fitting.length > 0 ? { enum: [...new Set(fitting)] } : { enum: [...new Set(choices)], type: undefined };
}

function readFormat(node: SpecNode): string | undefined {
  const encoding = node.at('contentEncoding').text;
  if (encoding === 'base64') return 'byte';
  const media = node.at('contentMediaType').text;
  const isFile = node.at('type').text === 'file' || (media && !encoding && !/^text\/|json|xml|jwt/.test(media));
  return isFile ? 'binary' : node.at('format').text;
}

function readNumber(node: SpecNode): number | undefined {
  if (!node.exists || node.flag !== undefined || node.text === '') return undefined;
  const number = node.text === undefined ? node.value : Number(node.text);
  if (typeof number !== 'number' || Number.isNaN(number)) throw node.defect(`"${node.key}" must be a number.`);
  return Number.isFinite(number) ? number : undefined;
}
