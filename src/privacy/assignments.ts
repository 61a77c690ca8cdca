/** `name = value` and `name: value` in text: config files, code, logs, links, connection strings and headers. */
import { type Allowance, COSTS } from './allowance.js';
import { type FieldLists, judgeValue, type Name, readName } from './named-values.js';
import { SECRET_STEMS } from './secret-names.js';
import { looksRandom } from './secret-values.js';
import { NO_SPANS, type Span } from './spans.js';

const BEFORE_SIGN = String.raw`["']?\]?[ \t]{0,24}`;
/** Looking back from a sign is several times as fast as trying each stem at each letter. */
const ASSIGNMENT_HINT = new RegExp(String.raw`[:=](?<=(?:${SECRET_STEMS}|sig|value)[\w-]{0,20}${BEFORE_SIGN}.)`, 'i');
const ASSIGNMENT = new RegExp(
  String.raw`(?::=|=>|=(?!=)|:(?!:|//))(?<=((?:(?:api|private|secret|access|activation|license|auth|authentication|encryption|master|signing) )?[\w.-]{0,63}\w)(${BEFORE_SIGN})(?:[:=]|:=|=>))(?:\*\*)?[ \t]{0,24}`,
  'gi',
);
/** The name of a `value`, as YAML lists and XML attributes give it just before. */
const PAIRED_NAME = /(?<=\b(?:name|key)["']?\s{0,2}[:=]\s{0,2}["']?([\w.:-]{1,64})["']?,?\s{1,80}["']?)/iy;

/** A type may stand between a variable's name and its value, and Python has quotes in threes. */
const QUOTED =
  /(?:(?<=: )[\w.]{1,20} = )?[bru@]?(?:""(?="[^"]))?(?:"((?:[^"\\\n]|\\.){0,8192})"|'((?:[^'\\\n]|\\.|''){0,8192})'|`([^`\n]{0,8192})`)/y;
const YAML_BLOCK = /[|>][-+]?\r?\n([ \t]+)(\S.*(?:\r?\n\1.*)*)/y;
/** The lines that are indented further than the one which ends here. */
const YAML_NESTED = /(?<=^( {0,80})\S.{0,100})\r?\n\1(?: +|(?=- ))(\S.*(?:\r?\n\1[ -].*)*)/my;
const REST_OF_LINE = /[^\r\n]*/y;
const REST_OF_STRING = /[^\r\n"'`]*/y;
const REST_OF_LINK = /[^\s"'`<>]*/y;
const IN_QUERY = /[^\s"'`\\&#<>)]*/y;
const IN_CONNECTION_STRING = /\{[^}\n]{0,200}\}|[^;"'`\r\n<]*/y;
const IN_PROSE = /[^\r\n"'`,;&<}]*/y;
const WORD = /[^\s"'`\\&,;<>(){}[\]]*/y;

/** All that stands before a setting on its line: indentation, a diff's or a list's sign, a comment, a keyword. */
const LINE_START = /(?<=(?:^|[\r\n])[-+#>\uFEFF \t]{0,80}(?:(?:export|set|ENV|ARG) )?)/y;
/** A line of a comment that documents code, where a password is an example. */
const DOC_COMMENT = /(?<=\n {0,40}\* [^\n]{0,200})/y;
/** Lines that only a program has. There, a bare word is a variable. */
const PROGRAM = /(?:[;{]|\):)\r?$|^[ \t]{0,40}(?:import|def|class|const|let|var|func|return) /m;
const IDENTIFIER = /^[a-z_$][\w$]*$/i;
const EXPRESSION = /^[\w$.]*[([<]|^[a-z_$][\w$]*(?:(?:\??\.|->|::)[a-z_$]\w*)+$|^[$!&*{@/]|[,;({[]$|\s/i;
/** What reads as an expression and is none: a password with signs in it, a phrase, a number in groups. */
const NO_EXPRESSION = /^(?=.*\d)(?=.*[a-z])[^$\s(){}[\]<>.,;][^\s(){}[\]<>.,;]{7,}$|^(?:[a-z]+ ){3}[a-z ]+$|^[\d -]+$/;
/** Such as `hunter2`, at the end of a line: no program names a type so. */
const WEAK_PASSWORD = /^[a-z\d](?=\S*\d)[^\s(){}[\]<>.,;]{5,}$/;
/** Substitutions, calls, and what goes on after the value. */
const NO_ENVIRONMENT = /^`|^\$(?![a-zA-Z\d]*[a-z]\d)|^[\w.]*\(.*\)$|[,;]$|\s\w+=/;

const EXPIRY = /(?:^|[?&;])(?:se|exp|expires?|expiry|x-amz-expires|x-goog-expires)=/i;
/** An Azure signature for a whole account, or one that may list or delete. */
const WIDE_GRANT = /(?:^|[?&;])(?:ss=|sp=[a-z]{0,20}[ld])/;

export function findAssignments(text: string, lists: FieldLists, allowance: Allowance): readonly Span[] {
  return lists.redact || ASSIGNMENT_HINT.test(text) ? new Scan(text, lists, allowance).run() : NO_SPANS;
}

class Scan {
  readonly #text: string;
  readonly #lists: FieldLists;
  readonly #allowance: Allowance;
  /** How far values have been read, so that no stretch is read once for each name inside it. */
  #read = 0;
  #isProgram: boolean | undefined;
  #link = { end: 0, isDownload: false };

  constructor(text: string, lists: FieldLists, allowance: Allowance) {
    this.#text = text;
    this.#lists = lists;
    this.#allowance = allowance;
  }

  run(): Span[] {
    const spans: Span[] = [];
    for (let match = this.#match(ASSIGNMENT, 0); match; ) {
      const at = match.index + match[0].length;
      for (const span of this.#findAfter(match, at)) spans.push(span);
      match = this.#match(ASSIGNMENT, Math.max(at, this.#read, spans.at(-1)?.end ?? 0));
    }
    return spans;
  }

  #findAfter({ 0: sign, 1: written = '', 2: gap = '', index }: RegExpExecArray, at: number): Span[] {
    const start = index - gap.length - written.length;
    const before = this.#text.charAt(start - 1);
    const isInLink = sign === '=' && (before === '?' || before === '&');
    const paired = written.toLowerCase() === 'value' ? this.#match(PAIRED_NAME, start)?.[1] : undefined;
    // A mapping's `key: …` and an attribute's `key="…"` name things, where a program's `key = …` is a cipher's.
    const isKeyVariable = written === 'key' && gap !== '' && /^:?= /.test(sign);
    const name = readName(written, this.#lists, isInLink || isKeyVariable) ?? (paired && readName(paired, this.#lists));
    if (!name) return [];
    if (!this.#allowance.trySpend(COSTS.secretName)) return [{ start: at, end: this.#text.length }];
    if (isInLink) return this.#inLink(name, start, at);

    const delimited = this.#inQuotes(name, at, isVariable(name, sign) && this.#match(LINE_START, start) !== null);
    if (delimited) return delimited;
    if (name.kind === 'listed') {
      // An object or an array in JSON is masked leaf by leaf, once it is parsed.
      if (gap === '"' && /[[{]/.test(this.#text.charAt(at))) return [];
      const nested = this.#match(YAML_NESTED, at);
      if (nested?.[2]) return judgeValue(name, nested[2], at + nested[0].length - nested[2].length);
    }
    if (name.kind === 'header') return judgeValue(name, this.#take(REST_OF_STRING, at).trimEnd(), at);
    if (this.#match(LINE_START, start)) return this.#inSetting(name, sign, at, REST_OF_LINE);
    if (gap === '' && /["'`]/.test(before) && sign === '=') return this.#inSetting(name, sign, at, REST_OF_STRING);
    if (sign === '=' && (before === ';' || this.#text.startsWith('; ', start - 2))) {
      const value = this.#take(IN_CONNECTION_STRING, at).replace(/ \w*=.*/, '');
      const isCode = /^[\w.$]+\(/.test(value) || (before === ';' ? written.includes('.') : this.#inProgram());
      return isCode ? [] : judgeValue(name, value, at);
    }
    if (name.kind === 'listed') return judgeValue(name, this.#take(IN_PROSE, at).trimEnd(), at);
    return this.#inLine(name, sign, at);
  }

  /** A value in quotes, or a block of YAML. Undefined when there is neither. */
  #inQuotes(name: Name, at: number, isSetting: boolean): Span[] | undefined {
    const quoted = this.#match(QUOTED, at);
    const match = quoted ?? this.#match(YAML_BLOCK, at);
    if (!match) return undefined;
    const value = (quoted ? (match[1] ?? match[2] ?? match[3]) : match[2]) ?? '';
    const end = at + match[0].length - (quoted ? 1 : 0);
    if (!quoted) this.#read = end;
    const isExample = name.kind !== 'listed' && this.#match(DOC_COMMENT, at) && !looksRandom(value);
    return isExample ? [] : judgeValue(name, value, end - value.length, isSetting);
  }

  /** A line of its own, as in .env, YAML, INI and properties files. */
  #inSetting(name: Name, sign: string, at: number, rest: RegExp): Span[] {
    const line = this.#match(rest, at)?.[0] ?? '';
    const value = line.replace(/\s#.*| \\$/, '').trimEnd();
    // As in `PGPASSWORD=… psql`, and in a connection string that begins with its password.
    const [first = ''] = sign === '=' ? value.split(/\s|;(?=\w[\w ]{0,30}=)/, 1) : [];
    if (name.kind === 'listed') return judgeValue(name, value, at);
    if (isVariable(name, sign) && !NO_ENVIRONMENT.test(value))
      return judgeValue(name, isRandomLiteral(first) ? first : value, at, true);
    if (this.#inProgram()) {
      const isLiteral =
        isRandomLiteral(value) || (name.kind === 'password' && sign.startsWith(':') && WEAK_PASSWORD.test(value));
      return isLiteral ? judgeValue(name, value, at) : this.#inLine(name, sign, at);
    }
    if (!EXPRESSION.test(value) || (name.kind !== 'token' && NO_EXPRESSION.test(value)))
      return judgeValue(name, value, at);
    return value.startsWith(`${first};`) && !EXPRESSION.test(first)
      ? judgeValue(name, first, at)
      : this.#inLine(name, sign, at);
  }

  /** Prose ("password: required") and code ("password=pw") have the same form as a leak. */
  #inLine(name: Name, sign: string, at: number): Span[] {
    const word = this.#take(WORD, at);
    const value = word.replace(/[.:!?]$/, '');
    const after = this.#text.charAt(at + word.length);
    const isPlausible = /\d/.test(value) || (sign === '=' && IDENTIFIER.test(value) && after.trim() === '');
    const isLiteral = isRandomLiteral(value) || (isPlausible && !EXPRESSION.test(value) && !this.#inProgram());
    return isLiteral && after !== '(' ? judgeValue(name, value, at) : [];
  }

  /** A link that is signed for a while, and for one file, is how an API hands over a download. */
  #inLink(name: Name, start: number, at: number): Span[] {
    if (start >= this.#link.end) {
      const head = this.#text.slice(Math.max(this.#link.end, start - 2000), start);
      const tail = this.#match(REST_OF_LINK, start)?.[0] ?? '';
      const query = head.slice(Math.max(0, head.lastIndexOf('?'))) + tail;
      this.#link = { end: start + tail.length, isDownload: EXPIRY.test(query) && !WIDE_GRANT.test(query) };
    }
    const value = this.#take(IN_QUERY, at);
    const isSignature = /^(?:sig|signature|token|x-amz-.*|x-goog-.*)$/i.test(name.written);
    return this.#link.isDownload && isSignature && name.kind !== 'listed' ? [] : judgeValue(name, value, at);
  }

  #inProgram(): boolean {
    this.#isProgram ??= PROGRAM.test(this.#text);
    return this.#isProgram;
  }

  #match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.#text);
  }

  #take(pattern: RegExp, at: number): string {
    const value = this.#match(pattern, at)?.[0] ?? '';
    this.#read = at + value.length;
    return value;
  }
}

/** `p256PrivateKey` has a digit and capitals too, but is made of words. */
function isRandomLiteral(value: string): boolean {
  const isMadeOfWords =
    IDENTIFIER.test(value) &&
    /[A-Z][a-z]{2,20}[A-Z][a-z]{2,20}$|[a-z\d](?:Key|Token|Secret|Password)/.test(value.slice(-64));
  return looksRandom(value) && !EXPRESSION.test(value) && !isMadeOfWords;
}

/** `DB_PASSWORD=`, as shells and .env files write it. */
function isVariable({ written }: Name, sign: string): boolean {
  return sign === '=' && written === written.toUpperCase();
}
