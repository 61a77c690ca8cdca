/** Secrets that give themselves away by their shape. Every pattern consumes what it scans, or scans a bounded stretch. */
import { createRequire } from 'node:module';
import { lazy } from '../common/lazy.js';
import { isSecretLiteral, isSecretSetting, looksRandom, UUID } from './secret-values.js';
import { matchSpans, mergeSpans, NO_SPANS, replaceSpans, type Span, shiftSpan } from './spans.js';
import { findPrefixedKeys } from './vendor-prefixes.js';

/** Masking cannot wait for an `import()`, and most answers need none of the libraries that this loads. */
const load = lazy(() => createRequire(import.meta.url));

/** Shapes that secretlint lacks, or knows only at one exact length. */
const PREFIXED = [
  String.raw`sk-(?=[\w-]{0,40}[A-Z\d][a-zA-Z\d]{11})[\w-]{20}`, // OpenAI, Anthropic
  String.raw`(?:[sr]k_(?:live|test)|whsec)_\w{16}`, // Stripe
  String.raw`(?:gh[pousr]|github_pat)_\w{20}`,
  String.raw`gl(?:pat|rt|dt|ptt)-[\w-]{20}`, // GitLab
  String.raw`(?:xox[abeprs]|xapp)-\d[\w-]{10}`, // Slack
  String.raw`A[KS]IA[A-Z\d]{16}\b(?<!EXAMPLE)(?!%2F|/\d{8}/)`, // AWS, but not in the scope of a signature
  String.raw`(?:AIza|ya29\.|GOCSPX-)[\w-]{28}`, // Google
  String.raw`(?:npm|hf|do[opr]_v1)_[a-zA-Z\d]{30}`, // npm, Hugging Face, DigitalOcean
  String.raw`(?:pypi-AgE|AGE-SECRET-KEY-1|SWMTKN-1-)[\w-]{40}`,
  String.raw`SG\.[\w-]{22}\.[\w-]{20}`, // SendGrid
  String.raw`eyJ[\w-]{8,400}\.eyJ[\w-]*\.?`, // JWT
];
const TOKEN = new RegExp(String.raw`(?:\b|(?<=%[\dA-F]{2}|\\n))(?:${PREFIXED.join('|')})[\w-]*`, 'g');
/** A short prefix and a long body: what is worth showing to secretlint's rules. */
const CANDIDATE = /\b(?:dapi|[a-z]{2,8}[-_.](?:[a-z]{2,4}_)?)[a-zA-Z\d][\w+/=-]{26,1400}/g;
const SHORTEST_CANDIDATE = 30;

/** What a diff, a quotation or a string in code puts between two lines of a key. */
const BREAK = String.raw`(?:[\s"'+,>#*-]|\\[nr]){1,40}`;
const PRIVATE_KEY = new RegExp(
  String.raw`-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:` +
    String.raw`(?=(?:(?!-----)[^]){0,300}?[A-Za-z\d+/]{32}|\s*MI)(?:(?!-----[BE])[^]){1,20000}-----END [A-Z\d ]{1,40}-----|` +
    String.raw`(?:${BREAK}(?:Proc-Type|DEK-Info): [\w,-]{1,60}){0,2}(?:${BREAK}[A-Za-z\d/][A-Za-z\d+/=]{15,4000}){1,400})`,
  'g',
);
/** Whoever has one of these addresses can post with it. */
const WEBHOOK = new RegExp(
  String.raw`(?:hooks\.slack\.com/(?:services|workflows|triggers)/\w{1,20}/\w{1,20}/|discord(?:app)?\.com/api/webhooks/\d{1,30}/|` +
    String.raw`webhook\.office\.com/webhookb2/|hooks\.zapier\.com/hooks/catch/|api\.telegram\.org/bot)([\w@:/-]{6,400})`,
  'g',
);
/** People leave `@` and `/` in a password unescaped. Digits before a path are a port. */
const URL_PASSWORD =
  /:\/\/[^\s/:@"[]{0,100}(?:@[\w.-]{1,100})?:(?!(?:\d{1,5}|port)[/?#])([^\s"'<>\\@]{1,200}(?:@[^\s/"'?#<>\\@]{0,100}){0,3})(?=@[\w[])/g;
/** A token in place of a user, as git and Sentry take it. Go's MySQL driver leaves the scheme out. */
const URL_USER = /(?::\/\/(?=[\w-]{20,200}@)|\w:(?=[^\s:@]{1,200}@tcp\())([^\s@]+)/g;
/** A credential holds a digit or is long, which "Bearer authentication" is not. */
const BEARER = /\bbearer (?=[\w.~+/-]{0,23}[\d=]|[\w.~+/-]{24})([\w.~+/=-]{8}[\w.~+/=-]*)/gi;
/** Where a password is the next word: commands and their flags, .netrc, a sentence, a call in code, and SQL. */
const COMMAND = new RegExp(
  String.raw`(?:\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:|` +
    String.raw`(?<![\w-])--?(?:[a-z]{1,20}-){0,3}(?:(?:store|key)?pass(?:word|wd|phrase)?|Password|(?<!(?:page|next|starting|continuation)-)token|bearer|secret|api-?key) ["']?(?!-|pass:)|` +
    String.raw`\b(?:sshpass|(?:docker|podman|az|oc) login|mongo(?:sh|dump)?)(?: [^\n]{0,200}?)? -p ["']?|\bredis-cli(?: [^\n]{0,200}?)? -a ["']?|` +
    String.raw`\blogin \S{1,100}\s{1,9}password |\b(?:requirepass|[pP]assword is) |\bmysql [^\n]{0,200}? -p|\bENV \w{0,60}(?:PASSWORD|SECRET|TOKEN|_KEY) |` +
    String.raw`\b(?:IDENTIFIED (?:WITH \S{1,40} )?BY|PASSWORD) '|\b(?:define|global|set|SET) \w{0,60}(?:password|PASSWORD) "|-pass(?:in|out)? ["']?pass:)([^\s"'\x60]{1,200})`,
  'g',
);
/** A string in code that follows its name in a call, as in `define('DB_PASSWORD', '…')` and `setPassword("…")`. */
const ARGUMENT =
  /(?:(?:PASSW(?:OR)?D|PWD|SECRET|TOKEN|BEARER|_KEY|_SALT)["']? ?, {0,20}|Password\(|SecureString (?:-String )?)["']((?<=')[^'\n]{1,400}(?=')|(?<=")[^"\n]{1,400}(?="))/g;
/** A word for a secret and then a random one, as in a sentence, or a file of settings that has no signs. */
const ANNOUNCED =
  /(?<!(?:page|next|sync|continuation)[ _-]?)(?:token|secret|passw(?:or)?d|api[ _]?key)(?: is)?[ \t]{1,20}["'`]?([\w+/=~-]{16,400})(?![\w(]|\.\w)/gi;
/** A password's hash as crypt(3) writes it, the private lines of a PuTTY key, and the last field of a line of .pgpass. */
const STORED = [
  /\$(?:2[abxy]\$\d\d|(?:1|5|6|apr1|y|argon2(?:id?|d))(?:\$[\w./=,+]{1,40}){1,3})\$[a-zA-Z\d./+]{22,100}/g,
  /Private-Lines: \d{1,3}\r?\n((?:[A-Za-z\d+/=]{1,80}\r?\n){0,200}[A-Za-z\d+/=]{1,80})(?=\r?\nPrivate-MAC)/g,
  /^[\w.*-]{1,100}:(?:[56]43\d|\*):[\w*-]{1,64}:[\w*@.-]{1,64}:(\S{1,200})$/gm,
];
const STORED_HINT = /\$(?:[1256y]|a[pr])|Private-Lines|:(?:[56]43\d|\*):/;

/** Looking back from punctuation is five times as fast as trying each prefix at each letter. */
const TOKEN_HINT =
  /[-_.](?<=(?:sk|gl[a-z]{2,3}|xox.|xapp|pypi|AGE|SWMTKN|GOCSPX)-|(?:[sr]k|whsec|gh.|github|npm|hf|v1)_|(?:ya29|SG)\.)/;
const SPELT_HINT = /A[KS]IA|AIza|eyJ/;
const CANDIDATE_HINT = /[-_.][a-zA-Z\d][\w+/=-]{26}/;
const PHRASE_HINT = /[-@.](?<=@|--|(?:slack|discord|discordapp|office|zapier|telegram)\.)/;
const COMMAND_HINT =
  /[ \t("',](?<=(?:earer|EARER|curl|mysql|sword|sswd|pass|ENV|SWORD|ECRET|TOKEN|_KEY|SALT|SSWD|PWD| BY|ssin|sout|oken|ecret|[ _i]key|eString| -[pa]).)/;

export function maskTokens(text: string): string {
  return replaceSpans(text, mergeSpans([...findTokens(text), ...findPhrasedSecrets(text)]));
}

/** Keys and tokens, by their vendors' shapes. */
export function findTokens(text: string): readonly Span[] {
  const shaped = TOKEN_HINT.test(text) || SPELT_HINT.test(text) ? matchSpans(text, TOKEN, isNoExample) : NO_SPANS;
  const prefixed = findPrefixedKeys(text);
  const known = prefixed.length > 0 ? shaped.concat(prefixed) : shaped;
  if (text.length < SHORTEST_CANDIDATE || !(CANDIDATE_HINT.test(text) || text.includes('dapi'))) return known;
  const candidates = matchSpans(text, CANDIDATE, (word) => looksRandom(word) && !UUID.test(word.slice(-36)));
  return known.concat(
    candidates.flatMap(({ start, end }) =>
      findVendorTokens(text.slice(start, end)).map((span) => shiftSpan(span, start)),
    ),
  );
}

function isNoExample(token: string): boolean {
  return !/x{8}|X{8}/.test(token);
}

/** Secrets that the words around them announce: private keys, webhooks, passwords in URLs and in commands. */
export function findPhrasedSecrets(text: string): readonly Span[] {
  if (!PHRASE_HINT.test(text) && !COMMAND_HINT.test(text)) return NO_SPANS;
  return matchSpans(text, PRIVATE_KEY).concat(
    matchSpans(text, WEBHOOK),
    matchSpans(text, URL_USER, (word, [whole]) => (whole.startsWith(':') ? looksRandom(word) : isPassword(word))),
    matchSpans(text, URL_PASSWORD, (word) =>
      word.length < 4 ? /\d/.test(word) : !/^(?:some)?pass(?:word)?$/i.test(word) && isSecretSetting('password', word),
    ),
    matchSpans(text, BEARER, (token) => isSecretLiteral('secret', '', token)),
    matchSpans(text, COMMAND, isUnlikeWord),
    matchSpans(
      text,
      ARGUMENT,
      (value) => isUnlikeWord(value.replaceAll(' ', '')) && !/^[a-z]+ [a-z]+ |^\w+ \W*$|\\/i.test(value),
    ),
    matchSpans(
      text,
      ANNOUNCED,
      (word) => /\d/.test(word) && looksRandom(word) && !UUID.test(word) && !word.startsWith('0x'),
    ),
  );
}

/** Secrets in the forms that programs store them in. */
export function findStoredSecrets(text: string): readonly Span[] {
  return STORED_HINT.test(text) ? STORED.flatMap((pattern) => matchSpans(text, pattern)) : NO_SPANS;
}

function isUnlikeWord(word: string): boolean {
  return (/[^a-zA-Z_.,-]/.test(word) || looksRandom(word)) && isPassword(word);
}

function isPassword(word: string): boolean {
  return isSecretLiteral('password', '', word);
}

/** As much of secretlint's interface for rules as a scan of one word needs. Its own runner is asynchronous. */
interface VendorRule {
  readonly meta: { readonly id: string; readonly type: string };
  create(
    context: { createTranslator(): () => void; report(found: { range: readonly [number, number] }): void },
    options: object,
  ): { file(source: { content: string; ext: string }): void };
}

const loadVendorRules = lazy(() => {
  const { rules }: { rules: readonly VendorRule[] } = load()('@secretlint/secretlint-rule-preset-recommend');
  const found: Span[] = [];
  const context: Parameters<VendorRule['create']>[0] = {
    createTranslator: () => () => {},
    report: ({ range: [start, end] }) => found.push({ start, end }),
  };
  // The preset's one filter would let a stranger's `secretlint-disable` turn the rules off.
  return {
    found,
    scanners: rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => rule.create(context, {})),
  };
});

function findVendorTokens(word: string): Span[] {
  const { found, scanners } = loadVendorRules();
  for (const scanner of scanners) scanner.file({ content: word, ext: '.txt' });
  return found.splice(0);
}

const CARD = /(?<![\w.+/=#-])(?:[2-6]\d{14,15}|[2-6]\d{3}[ -]\d{4,6}[ -]\d{4,5}(?:[ -]\d{4})?)(?![\w/-]|\.\d| \d{4})/g;
const IBAN = /\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)\b/g;
const SSN = /(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])/g;
const CARD_WORD = /card|visa|amex|\b(?:cc|pan)\b/i;
const NEARBY = 40;

const NUMBER_HINT = /\d{4}(?:\d{11}|[ -]\d{4,6}[ -]\d{4}|(?<=\d{3}-\d\d-\d{4}))|[A-Z]{2}\d\d ?[A-Z\d]{4}/;

/** One long id in ten passes a card's checksum, so bare digits count only beside a word for a card, or as a whole value. */
export function findAccountNumbers(text: string, mayBeCard: boolean): readonly Span[] {
  if (!NUMBER_HINT.test(text)) return NO_SPANS;
  const passes = (check: string, number: string): boolean => load()(`validator/lib/${check}.js`).default(number);
  const isCard = (number: string, { index }: RegExpExecArray): boolean =>
    (number === text
      ? mayBeCard
      : /\D/.test(number) || CARD_WORD.test(text.slice(Math.max(0, index - NEARBY), index))) &&
    passes('isCreditCard', number);
  return [
    matchSpans(text, CARD, isCard),
    matchSpans(text, IBAN, (number) => passes('isIBAN', number)),
    matchSpans(text, SSN),
  ].flat();
}
