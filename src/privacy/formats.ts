/** Formats in which a name stands apart from its value: XML, CSV, and a Kubernetes Secret in YAML. */
import { type FieldLists, judgeValue, readName } from './named-values.js';
import { type Span, shiftSpan } from './spans.js';

const OPENING_TAG = /<([\w.:-]{1,64})(?: [^<>]{0,200})?(?<!\/)>/g;
const ELEMENT_TEXT = /<!\[CDATA\[([^\]]{0,8192})(?=\]\]>)|[^<]*(?=<\/)/y;
/** `<Name>DB_PASSWORD</Name>`, just before a `<Value>`. */
const PAIRED_NAME = /(?<=<(?:name|key)>([\w.:-]{1,64})<\/\w{3,4}>\s{0,80})/iy;

export function findInXml(text: string, lists: FieldLists): Span[] {
  if (!text.includes('</')) return [];
  let read = 0;
  return [...text.matchAll(OPENING_TAG)].flatMap(({ 0: tag, 1: written = '', index }) => {
    if (index < read) return [];
    PAIRED_NAME.lastIndex = index;
    const paired = /^(?:value|string)$/i.test(written) ? PAIRED_NAME.exec(text)?.[1] : undefined;
    const name = readName(written, lists) ?? (paired && readName(paired, lists));
    if (!name) return [];
    const at = index + tag.length;
    if (name.kind === 'listed') {
      const close = text.indexOf(`</${written}>`, at);
      read = close < 0 ? text.length : close;
      return judgeValue(name, text.slice(at, read), at);
    }
    ELEMENT_TEXT.lastIndex = at;
    const { 0: whole = '', 1: value = whole } = ELEMENT_TEXT.exec(text) ?? [];
    return judgeValue(name, value.trim(), at + whole.length - value.trimStart().length);
  });
}

const COLUMN = String.raw`"?[\w .()/#-]{0,64}"?`;
const HEADER = new RegExp(String.raw`^\uFEFF?${COLUMN}([,;\t])(?:${COLUMN}\1){0,500}${COLUMN}(?<![,;])\r?\n`);

/** CSV and its likes, whose first line names the columns. */
export function findInTable(text: string, lists: FieldLists): Span[] {
  const [header, separator] = HEADER.exec(text) ?? [];
  if (!header || !separator) return [];
  const names = header.split(separator).map((cell) => readName(cell.replaceAll('"', '').trim(), lists));
  if (!names.some(Boolean)) return [];
  const spans: Span[] = [];
  const cell = new RegExp(String.raw`"([^"]*(?:""[^"]*)*)"|[^${separator}\r\n]*`, 'y');
  for (let at = header.length, column = 0; at < text.length; ) {
    cell.lastIndex = at;
    const { 0: whole = '', 1: quoted } = cell.exec(text) ?? [];
    const name = names[column];
    if (name) spans.push(...judgeValue(name, quoted ?? whole, quoted === undefined ? at : at + 1));
    at += whole.length;
    column = text.charAt(at++) === separator ? column + 1 : 0;
  }
  return spans;
}

const SECRET_KIND = /^[-+ ]{0,8}kind: ["']?Secret["']?\r?$/m;
/** Each line may begin with the sign of a diff. */
const DATA_BLOCK = /^[-+]?( {0,8})(?:data|stringData):\r?\n((?:[-+]?\1 .*|\r?\n)+)/gm;
const DATA_ENTRY = /^[-+]?( {1,40})[\w."'-]+: {1,40}(?:[|>][-+]?\r?\n[-+]?\1 +)?(\S.*(?:\r?\n[-+]?\1 .*)*)/gm;
const TEMPLATE = /^["']?(?:\{\{|\$[{(])/;

export function findInManifests(text: string): Span[] {
  if (!text.includes('Secret')) return [];
  let end = 0;
  return text.split(/^(?=---)/m).flatMap((document) => {
    end += document.length;
    if (!SECRET_KIND.test(document)) return [];
    return [...document.matchAll(DATA_BLOCK)].flatMap(({ 0: block, 2: lines = '', index }) => {
      const start = end - document.length + index + block.length - lines.length;
      return [...lines.matchAll(DATA_ENTRY)].flatMap(({ 0: entry, 2: value = '', index: at }) =>
        TEMPLATE.test(value) ? [] : shiftSpan({ start: entry.length - value.length, end: entry.length }, start + at),
      );
    });
  });
}
