/** What a value says of itself, and whether that is enough under a name of each kind. */
import { bareName, type NameKind } from './secret-names.js';

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TOKEN_TEXT = /^[\w+/=.:~%!@#$^&*|-]{12}[!-~]*$/;
const RANDOMNESS_SAMPLE = 128;

/** Where a secret is kept, or when: a path, an address, an ARN, a resource's name, a date. */
const REFERENCE =
  /^(?:(?:~|\.{0,2})\/(?=[a-zU.][a-z_.-]+(?:\/|$))|[a-z][a-z\d+]{1,15}:\/\/|(?:arn|urn|did):|projects\/|\d{4}-\d\d-\d\d(?:T|$))/;
/** A variable that something else fills in, or a mask of the upstream's own. */
const TEMPLATE =
  /^(?:\$\{.*\}|\$\(.*\)|\$[A-Z_][A-Z_\d]*|[#%]?\{.*\}(?<!"\s*\})|%\(?\w+(?:%|\)s)|<%.*%>|[*\u2022]+|\[REDACTED\])$/;
/** A ticker or a pair of them, a contract's address, or an amount. */
const CURRENCY = /^(?:[a-z]{0,2}[A-Z]{2,8}(?:\.e|[-/][A-Z]{2,8})?|0x[\da-fA-F]{1,40}|[\d.,]+[kKM]?)$/;
/** What a tokenizer gives. */
const WORD = /^(?:\s|##|▁)?(?:\p{Lu}?[\p{Ll}\p{Lo}'’-]{1,14}|\S{1,4})$/u;
const SWITCH = /^(?:true|false|null|none|yes|no|on|off|show|hide|enabled|disabled|required|optional)$/i;
/** At least five digits, with no part starred out. */
const PERSONAL_NUMBER = /^(?=(?:\D*\d){5})(?!.*xxx)[a-z\d][a-z\d ./-]{4,41}$/i;

/** Generated text changes between digits, capitals and small letters far more often than words and dates do. */
export function looksRandom(text: string): boolean {
  if (!TOKEN_TEXT.test(text) || REFERENCE.test(text)) return false;
  const sample = text.slice(0, RANDOMNESS_SAMPLE);
  const changes = sample.match(/\d(?=[a-zA-Z])|[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])/g)?.length ?? 0;
  return changes / sample.length >= (/\d/.test(sample) ? 0.2 : 0.3);
}

export function isSecretUnder(kind: NameKind, value: string | number): boolean {
  const text = String(value);
  if (kind === 'personal') return PERSONAL_NUMBER.test(text) && !UUID.test(text);
  if (kind === 'pin') return /^\d{3,12}$/.test(text);
  if (typeof value === 'number') return kind === 'password' && text.length > 2;
  if (text === '' || SWITCH.test(text) || TEMPLATE.test(text)) return false;
  switch (kind) {
    case 'password':
      return !/^https?:\/\//.test(text);
    case 'secret':
    case 'secrets':
      return !REFERENCE.test(text);
    case 'header':
    case 'token':
      return !REFERENCE.test(text) && !CURRENCY.test(text) && !WORD.test(text);
    case 'key':
      // A connection string is left to the rules for text, which spare all but its password.
      return looksRandom(text) && !/=.*;|^0x[\da-f]{40}$/i.test(text.slice(0, RANDOMNESS_SAMPLE));
    default:
      return false;
  }
}

/** Whether text that equals this secret is that secret, and no coincidence. */
export function mayBeEchoed(secret: string): boolean {
  return (
    secret.length <= RANDOMNESS_SAMPLE &&
    (/^\d[\d -]{7,}\d$/.test(secret) || looksRandom(secret)) &&
    !REFERENCE.test(secret)
  );
}

/** Whether the agent needs the value as it is, whatever it looks like. A link with a password in it is no such value. */
export function isNeededUnder(kind: NameKind, value: string): boolean {
  if (kind === 'link') return /^(?:https?:\/\/[^\s/@]*)?\/\S*$/.test(value);
  return kind === 'handle' && !/\s/.test(value);
}

/** What documentation and templates write where a secret would stand. */
const PLACEHOLDER =
  /^[<[(].*[>\])]$|^[$%:@][a-z_]+$|[$#]\{|\{\{|\.\.\.|\u2026|xxx|\*\*\*|^__\w+__$|^(?:your|enter|insert|replace|put)(?:[-_ ]|pass|api|secret|token|key)|example|placeholder|change[-_]?(?:me|it)|[-_ ]here$|^(?:redacted|undefined)$/i;
/** What samples of code use for any text at all. */
const FILLER =
  /^(?:my|some|the|an?|new|old|test|fake|dummy|mock|sample)?[-_ ]?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|value|string|text|foo|bar|baz|test|sample|asdf)$|_value$/i;
/** `access_token`, `x-api-key`, `ResetPassword`: the name of a secret, as constants hold it. */
const NAME_OF_SECRET = /^(?=.*(?:token|key(?![a-rt-z])|secret|auth|cookie|credential|password))[a-z_.:/#+-]+$/i;
/** A message or a label, which a phrase that serves as a password seldom resembles. */
const SENTENCE = /^\p{Lu}\D* \D*$|^.* .*[.:!?]$|^(?=.* ).*\b(?:pass(?:word)?|secret|token|key)\b|^\s|[^\0-\x7F]{3}/u;
/** A version, a short number in hex, a type, a prefix, or the name of a handler. */
const NO_SECRET =
  /^(?:[~^]?\d+\.\d+\.\d.*|0x[\da-f]{1,16}|boolean|number|object|function|\w+_|(?:on|get|set)[A-Z][a-z]+)$/;
const SHORTEST_LITERAL = 4;

/** In a file of settings, such as .env, all but a placeholder is the real thing. */
export function isSecretSetting(kind: NameKind, value: string): boolean {
  if (!isSecretUnder(kind, value)) return false;
  if (kind === 'personal' || kind === 'pin' || looksRandom(value)) return !/EXAMPLE|xxxx|\.\.\./.test(value);
  const start = value.slice(0, RANDOMNESS_SAMPLE);
  return start.length >= SHORTEST_LITERAL && !PLACEHOLDER.test(start) && !REFERENCE.test(start);
}

/** Code, templates and documentation name secrets far more often than they hold one, so they need more evidence. */
export function isSecretLiteral(kind: NameKind, name: string, value: string): boolean {
  if (!isSecretSetting(kind, value)) return false;
  if (kind === 'personal' || kind === 'pin' || looksRandom(value)) return true;
  const start = value.slice(0, RANDOMNESS_SAMPLE);
  if (FILLER.test(start) || /^(.)\1*$/.test(start) || SENTENCE.test(start) || NO_SECRET.test(start)) return false;
  if (bareName(name).includes(bareName(start))) return false;
  if (kind === 'password') return /^[a-z]+$/.test(start) || !NAME_OF_SECRET.test(start);
  if (kind === 'token') return /^(?=.*\d)[\w.~+/=-]{8,}$/.test(start);
  return start.length >= 6 && !/^.* /.test(start) && !NAME_OF_SECRET.test(start);
}
