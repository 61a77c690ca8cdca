/** What a name says of its value. A name is only part of the evidence: each kind asks something else of the value. */
import { unescaped } from './escapes.js';

export type NameKind =
  /** Any literal is secret, a number too. */
  | 'password'
  /** Any text is secret, unless it points to where the secret is kept. */
  | 'secret'
  /** As `secret`, and so is each text in an object of this name. */
  | 'secrets'
  /** An HTTP header that carries credentials. */
  | 'header'
  /** Secret, unless it is a currency, a word or a resource's id. */
  | 'token'
  /** Secret if it looks random. */
  | 'key'
  /** Secret if it is a few digits. */
  | 'pin'
  /** The number of a card, a bank account or a person. */
  | 'personal'
  /** Such as `value`: what stands around it says what it holds. */
  | 'carrier'
  /** Opaque text that the agent gives back. */
  | 'handle'
  /** A link that the agent follows: a next page, or a download. */
  | 'link'
  /** Describes or identifies something, and so is no secret even among secrets. */
  | 'label'
  | 'plain';

/** One of these words as the end of a name. */
function endsIn(words: string): RegExp {
  return new RegExp(`(?:${words.replaceAll(' ', '|')})$`);
}

/** One of these words as a whole name. */
function isOneOf(words: string): RegExp {
  return new RegExp(`^(?:${words.replaceAll(' ', '|')})$`);
}

/** Part of every name that can be a secret's. */
export const SECRET_STEMS =
  'pass|pw|psk|pswd|pin|secret|token|jwt|bearer|key|auth|cred|cookie|mnemonic|seed|phrase|otp|cv[vc]|code|connectionstring|kubeconfig|' +
  'iban|bban|clabe|ssn|tin|ein|sin|nino|pan|cpf|cnpj|tax|vat|national|social|aadhaar|mrz|licen[cs]e|acc(?:oun)?t|card';
const MAY_BE_SECRET = new RegExp(SECRET_STEMS, 'i');

/** Says in what form or for which stage a secret is given, as in `privateKeyPem` and `API_KEY_PROD`. */
const FORM = new RegExp(
  '(?:value|hash|hex|pem|base64|b64|base|binary|material|encoded|string|data|text|plain|raw|encrypted|header|json|list|confirm(?:ation)?|' +
    'old|new|prod(?:uction)?|staging|dev|test|live|\\d){1,3}$',
);
const PASSWORD = endsIn('pass(?:word|wd|phrase|code) pwd pswd psk mnemonic (?:seed|recovery|secret)phrase cv[vc]');
const PASSWORD_WORD = isOneOf('otp totp pw');
const SECRETS = endsIn('secrets pass(?:words|phrases|codes) cookies kubeconfigs? (?:recovery|backup|scratch)codes');
const SECRET = endsIn(
  'secret (?:api|access|secret|private|priv|signing|signature|encryption|decryption|master|session|auth|authentication|' +
    'authorization|licen[cs]e|subscription|hmac|shared|account|activation|unlock|admin|stream|recovery|aes|wpa|wep)keys? ' +
    '(?:access|refresh|auth|authentication|authorization|api|bearer|session|sas|identity|security|secret|private|bot|verify|webhook)tokens? ' +
    '^idtoken jwt bearer ^mrz(?:line)?',
);
const HEADER = endsIn('^(?:x|http|proxy)?authorization cookie');
const KEY = endsIn(
  'keys? cred(?:ential)?s? auth(?:link|entication)? connection(?:string)? (?:auth|authorization|access|device)code',
);
const SECRET_WITHIN = /password|secret|apikey|accesskey|privatekey|accesstoken|^seed$/;
const PIN = endsIn('pin hostkey securitycode cardverification(?:code|value) ^verificationcode');
const PIN_WORD = isOneOf('pin key code value');
const PERSONAL = endsIn(
  'iban(?:number|code)? bban clabe (?:account|acct|card|cc)(?:number|num|no|nbr)s? creditcard bankaccount ' +
    'socialsecurity(?:number|no)? (?:social|national)insurance(?:number|no)? aadhaar(?:number)? ' +
    '(?:tax|taxpayer|vat|national|personal)(?:id|identifier|identification|identity|registration|file)(?:number|no|code)? ' +
    '(?:tax|vat|passport|ssn|drivers?licen[cs]e|drivinglicen[cs]e|employeridentification)(?:number|no)',
);
const PERSONAL_WORD = isOneOf('ssn tin itin ein fein sin nino pan cpf cnpj');

/** Paging, versions, locks and retries: the API wants these back as they are. */
const HANDLE = new RegExp(
  'cursor$|(?:page|paging|pagination|next|prev|previous|continuation|continue|resume|resumption|scroll|sync|delta|skip|start|' +
    'after|before|forward|backward|marker|offset|sequence|confirmation|idempotency|idempotence|dedup(?:lication)?|request|' +
    '(?<!ex)change|(?<!un)lock|version|revision|concurrency|consistency|update|commit|correlation|tracking)(?:token|key)s?$',
);
const NEEDED_LINK = new RegExp(
  '^(?:next|prev|previous|first|last)(?:page|records)?(?:link|url|uri|href)?$|(?:next|delta)link$|download$|' +
    '(?:download|upload|signed|preview|thumbnail|avatar|image|photo|media|file|attachment|archive|export|raw)(?:url|uri|link|href)$',
);
/** Keys that find or sort things, and keys that are meant to be published. */
const OPEN_KEY = endsIn(
  '(?:pub|public|publishable|site|websocket|host|ssh|gpg|partition|row|sort|range|hash|shard|foreign|cache|object|s3|blob|file|' +
    'storageobject|kms|tag|label|project|issue|resource|entity|item|record|group|parent|search|lookup|index|unique|external|' +
    'message|thread|asset|content|meta|field|property|config|flag|metric|product|customer|order|user|company)keys?',
);
const LABEL = endsIn(
  'ids? identifier name type kind title description format status state scopes? visibility version etag arn ref ' +
    'url uri link href path host domain email user login owner issuer subject audience region algorithm scheme ' +
    'fingerprint thumbprint digest checksum integrity license hash certificate cert address prefix hint at by date time expiry created updated',
);
const CARRIER = isOneOf(
  '(?:parameter|string|default|current|secret|plain|raw)?values? val parameter plaintext sha1 code account ' +
    'number (?:document|doc|id)(?:number|no)',
);
/** A first word that makes a name a switch, a count or a reference: `require_password`, `total_secrets`, `existingSecret`. */
const ABOUT = isOneOf('has is use uses require requires enable allow show hide force total num count max min existing');

/** Such as `GITHUB_TOKEN_CI` and `DB_PASS_REPLICA`, whose last words say what the secret is for. */
const QUALIFIED_VARIABLE = /^([A-Z\d_]+_(?:KEY|TOKEN|PASS|PWD))_[A-Z\d_]+$/;

/** `X-Api-Key`, `api_key` and `apiKey` are one name. */
export function bareName(key: string): string {
  return key.toLowerCase().replace(/[-_.\s]/g, '');
}

/** In lower case: `listAPIKeys` gives `list`, `api` and `keys`. */
export function splitWords(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

export interface Field {
  /** The bare name. */
  readonly name: string;
  readonly kind: NameKind;
  /** The key is a few ordinary words, and so hides no token and no invisible character. */
  readonly isSimple?: boolean;
}

const MOST_KEYS = 5000;
const LONGEST_NAME = 64;
const SIMPLE = /^[a-zA-Z_]{0,19}$|^[a-z]{1,15}(?:[A-Z_][a-z]{1,15})*$|^\w{0,12}$/;
const remembered = new Map<string, Field>();

/** The same few keys come in every row of every answer. */
export function readField(key: string, isInMap = false): Field {
  // The keys of a large map would push the real names out.
  if (isInMap && TINY.test(key)) return { name: key.toLowerCase(), kind: 'plain', isSimple: true };
  const known = remembered.get(key);
  if (known) return known;
  const visible = unescaped(key.slice(-4 * LONGEST_NAME));
  const isShort = key.length <= LONGEST_NAME;
  const field = {
    name: bareName(visible),
    kind: classifyName(visible.slice(-LONGEST_NAME)),
    isSimple: isShort && SIMPLE.test(key),
  };
  if (remembered.size >= MOST_KEYS) remembered.clear();
  if (isShort) remembered.set(key, field);
  return field;
}

/** Too short to be any name that says something, or short and with no part of one. */
const TINY = new RegExp(
  `^(?!.*?(?:${SECRET_STEMS}|val|sha1|next|prev|last|first|number|cursor|param|plain|id$|url|uri))[a-z\\d]{1,7}$`,
  'i',
);

export function classifyName(written: string): NameKind {
  const name = bareName(written);
  if (HANDLE.test(name)) return 'handle';
  if (NEEDED_LINK.test(name)) return 'link';
  const kind = MAY_BE_SECRET.test(name) ? classifySuspect(name, splitWords(written)) : undefined;
  if (kind) return kind;
  if (CARRIER.test(name)) return 'carrier';
  if (LABEL.test(name)) return 'label';
  const head = QUALIFIED_VARIABLE.exec(written)?.[1];
  return head && isSecretKind(classifyName(head)) ? 'key' : 'plain';
}

function classifySuspect(name: string, words: readonly string[]): NameKind | undefined {
  const stem = name.replace(FORM, '');
  const last = words.findLast((word) => word.replace(FORM, '') !== '') ?? '';
  if (PERSONAL.test(stem) || PERSONAL_WORD.test(last)) return 'personal';
  if (PIN.test(name) && PIN_WORD.test(last)) return 'pin';
  const kind = classifyStem(stem, last);
  return kind && words.length > 1 && ABOUT.test(words[0] ?? '') ? 'key' : kind;
}

function classifyStem(stem: string, lastWord: string): NameKind | undefined {
  if (PASSWORD.test(stem) || PASSWORD_WORD.test(lastWord)) return 'password';
  if (SECRETS.test(stem)) return 'secrets';
  if (SECRET.test(stem)) return 'secret';
  if (HEADER.test(stem)) return 'header';
  if (
    /tokens?$|(?:sql|db|ftp|smtp|mail|root|admin|user|store|key)pass$/.test(stem) ||
    (lastWord === 'pass' && !/(?:boarding|day|season|first|second)pass$/.test(stem))
  )
    return 'token';
  if (OPEN_KEY.test(stem)) return 'label';
  // As in `apiKeyForAdmin`, where a later word says whose secret it is.
  return KEY.test(stem) || (SECRET_WITHIN.test(stem) && !LABEL.test(stem)) ? 'key' : undefined;
}

export function isSecretKind(kind: NameKind): boolean {
  return kind !== 'plain' && kind !== 'label' && kind !== 'carrier' && kind !== 'handle' && kind !== 'link';
}
