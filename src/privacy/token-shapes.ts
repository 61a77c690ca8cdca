/** Secrets that give themselves away in free text. Every pattern consumes what it scans, or scans a bounded stretch. */
import { MASK } from './mask.js';
import { bareName, classifyName, isSecretUnder } from './secret-names.js';

const SHORTEST = 10;

const PREFIXED = [
  String.raw`sk-(?=[\w-]{0,40}[A-Z\d][a-zA-Z\d]{11})[\w-]{20}`, // OpenAI, Anthropic
  String.raw`(?:[sr]k_(?:live|test)|whsec)_\w{16}`, // Stripe
  String.raw`(?:gh[pousr]|github_pat)_\w{20}`,
  String.raw`glpat-[\w-]{20}`,
  String.raw`(?:xox[abeprs]|xapp)-\d[\w-]{10}`, // Slack
  String.raw`A[KS]IA[A-Z\d]{16}\b`, // AWS
  String.raw`(?:AIza|ya29\.)[\w-]{30}`, // Google
  String.raw`(?:npm|hf)_[a-zA-Z\d]{30}`,
  String.raw`SG\.[\w-]{22}\.[\w-]{20}`, // SendGrid
  String.raw`eyJ[\w-]{8,400}\.eyJ[\w-]*\.?`, // JWT
];
const TOKEN = new RegExp(String.raw`(?:\b|(?<=%[\dA-F]{2}|\\n))(?:${PREFIXED.join('|')})[\w-]*`, 'g');
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[\w\s+/=\\]*(?:-----END [A-Z ]{1,40}-----)?/g;
const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,100}:)[^\s/@"]{1,200}(?=@)/g;
/** A credential holds a digit or is long, which "Bearer authentication" is not. */
const HEADER =
  /\b(bearer |authorization["']?: ?["']?basic )(?=[\w.~+/-]{0,23}[\d=]|[\w.~+/-]{24})[\w.~+/=-]{8}[\w.~+/=-]*/gi;
const NAME_ENDING = 'password|passwd|passphrase|secret|token|key';
const ASSIGNMENT = new RegExp(
  String.raw`(?:${NAME_ENDING})(?=\\?["']? ?[:=])(?<=((?:api |private |secret )?[\w-]{1,60}))(\\?["']? ?[:=] ?\\?["']?)`,
  'gi',
);
const ASSIGNED_VALUE = /[^\s"'`\\&,;<>(){}[\]]*/y;

/**
 * Two scans that nearly all text fails, in place of one for each pattern. Looking back from punctuation is five times
 * as fast as trying each prefix at each letter.
 */
const PUNCTUATED_HINT = new RegExp(
  String.raw`[-_.@:=](?<=@|(?:sk|glpat|xox.|xapp|----)-|(?:[sr]k|whsec|gh.|github|npm|hf)_|(?:ya29|sg)\.|` +
    String.raw`(?:${NAME_ENDING}|authorization)[\\"' ]{0,3}[:=])`,
  'i',
);
const SPELT_HINT = /A[KS]IA|AIza|eyJ|[bB]earer |BEARER /;

export function maskTokens(text: string): string {
  if (text.length < SHORTEST || !(PUNCTUATED_HINT.test(text) || SPELT_HINT.test(text))) return text;
  return maskAssignments(
    text
      .replace(PRIVATE_KEY, MASK)
      .replace(TOKEN, MASK)
      .replace(URL_PASSWORD, `$1${MASK}`)
      .replace(HEADER, `$1${MASK}`),
  );
}

/** `api_key=…` in a URL, and `"password": "…"` in JSON that was quoted as text. */
function maskAssignments(text: string): string {
  let masked = '';
  let copied = 0;
  let scanned = 0;
  for (const { 0: head, 1: name = '', 2: sign = '', index } of text.matchAll(ASSIGNMENT)) {
    const kind = classifyName(bareName(name));
    if (index < scanned || kind === 'plain' || kind === 'handle') continue;
    const start = index + head.length;
    ASSIGNED_VALUE.lastIndex = start;
    const value = ASSIGNED_VALUE.exec(text)?.[0] ?? '';
    scanned = start + value.length;
    if (!isLiteral(value, sign, text.charAt(scanned)) || !isSecretUnder(kind, value)) continue;
    masked += text.slice(copied, start) + MASK;
    copied = scanned;
  }
  return masked + text.slice(copied);
}

/** Prose ("password: required") and code ("apiKey: process.env.KEY") have the same form as a leak. */
function isLiteral(value: string, sign: string, after: string): boolean {
  if (value.length < 6 || value.startsWith('$')) return false;
  const isQuoted = /["']$/.test(sign) && /["'\\]/.test(after);
  return isQuoted || /\d/.test(value) || (sign === '=' && !value.includes('.'));
}
