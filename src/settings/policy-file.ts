/** Reads the operator's policy file, keeping the line of every key. */
import { basename, dirname } from 'node:path';
import {
  CST,
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import { ConfigError, getMessage } from '../common/errors.js';
import { isObject } from '../common/json.js';
import { readText } from '../common/read-text.js';
import type { Source } from './resolve.js';
import { keysSource, type SettingTree } from './sources.js';

export function policyFileSource(file: string, tree: SettingTree): Source {
  const lineCounter = new LineCounter();
  const describePlace = (offset: number): string =>
    `${basename(file)}:${Math.max(1, lineCounter.linePos(offset).line)}`;
  // JSON is YAML too, so one parser reads both, whatever the file is called.
  const text = read(file);
  refuseSlashComments(text, basename(file));
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const line = text.split('\n')[lineCounter.linePos(problem.pos[0]).line - 1] ?? '';
    const [, cause = `${problem.message}. ${SYNTAX_ADVICE}`] = PASTING_SLIPS.find(([sign]) => sign.test(line)) ?? [];
    throw new ConfigError(`${describePlace(problem.pos[0])}: ${cause}`);
  }

  keepDigitsAsWritten(document);
  refuseVariables(document, describePlace);
  const content = readContent(document, file);
  if (!isObject(content))
    throw new ConfigError(`${describePlace(0)}: expected keys and values, such as "readOnly: true".`);
  const { $schema: _forEditors, ...values } = content;
  const { config: _thisFile, refresh: _onlyWhenAsked, ...top } = tree.top;
  const describeOrigin = (path: readonly PropertyKey[]): string =>
    describePlace(findOffset(document.contents, path) ?? 0);
  return keysSource({ values, folder: dirname(file), describeOrigin }, { ...tree, top });
}

/** What comes along from a web page, and of which the parser says something else. */
const PASTING_SLIPS: readonly (readonly [sign: RegExp, cause: string])[] = [
  [/^\s*```/, 'this is a Markdown fence. Remove the lines that begin with ```.'],
  [/\u00a0/, 'this line holds a no-break space. Type an ordinary space in its place.'],
];
const SYNTAX_ADVICE = 'Check the indentation, and put quotes around a glob that begins with * or !.';

/** YAML takes one for a key or a value, and then blames something else or changes the value. */
function refuseSlashComments(text: string, name: string): void {
  for (const { offset, source } of listPlainScalars(text)) {
    const found = /(?<=^|\s)\/\/(?!\S*[*/])|(?<=^|\s)\/\*\s/.exec(source);
    if (!found) continue;
    const line = text.slice(0, offset + found.index).split('\n').length;
    throw new ConfigError(
      `${name}:${line}: ${found[0].trim()} does not begin a comment here. Write # in its place, or put quotes around a text that holds it.`,
    );
  }
}

/** The lexer marks the start of each with a character that is not in the text. */
function* listPlainScalars(text: string): Iterable<{ offset: number; source: string }> {
  let offset = 0;
  let [isScalarText, isBlock] = [false, false];
  for (const source of new Lexer().lex(text)) {
    if (isScalarText && !isBlock) yield { offset, source };
    isBlock = !isScalarText && (isBlock || CST.tokenType(source) === 'block-scalar-header');
    isScalarText = !isScalarText && source === CST.SCALAR;
    if (![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(source)) offset += source.length;
  }
}

function read(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw new ConfigError(`The policy file cannot be read: ${getMessage(error)}. Check the path.`);
  }
}

function readContent(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new ConfigError(`${basename(file)}: ${getMessage(error)}. ${SYNTAX_ADVICE}`);
  }
}

/** YAML reads an unquoted address (`0x…`), phone number (`+49…`, `007`) or long id as a number, and would change it. */
function keepDigitsAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      if (typeof node.value !== 'number' || node.source === undefined) return;
      // A header is text, and version 1.10 is not 1.1.
      const section = ancestors.at(-3);
      const isHeader = isPair(section) && String(section.key) === 'headers';
      const isPlain = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(node.source) && Math.abs(node.value) <= Number.MAX_SAFE_INTEGER;
      if (!isPlain || isHeader) node.value = node.source;
    },
  });
}

/** Taken as text, one would be sent in place of a contact or a credential. */
function refuseVariables(document: Document, describePlace: (offset: number) => string): void {
  visit(document, {
    Scalar(_, { value, range }) {
      if (typeof value !== 'string' || !/^\$(\{[\w:]+\}|[A-Z][A-Z\d]*_\w+)$/.test(value)) return;
      throw new ConfigError(
        `${describePlace(range?.[0] ?? 0)}: variables such as ${value} are not expanded here. Write the value itself.`,
      );
    },
  });
}

/** Where the deepest key or item that `path` reaches begins. */
function findOffset(node: unknown, [step, ...rest]: readonly PropertyKey[]): number | undefined {
  if (step === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return isNode(item) ? (findOffset(item, rest) ?? item.range?.[0]) : undefined;
  }
  if (!isMap(node)) return undefined;
  // One rule may stand for a list of one.
  if (step === 0) return findOffset(node, rest);
  const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return isScalar(pair?.key) ? (findOffset(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}
