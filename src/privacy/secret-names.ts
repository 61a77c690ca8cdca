/** What the name of a field says of its value. */

/** A `token` may also be a currency. A `handle` is opaque text that the agent gives back in its next call. */
export type NameKind = 'secret' | 'token' | 'handle' | 'plain';

const SECRET = new RegExp(
  '(?:pass(?:word|wd|phrase|code)|secret|credential|authorization|cookie|mnemonic|(?:seed|recovery)phrase|' +
    '(?:api|access|secret|private|priv|signing|encryption|master|session|auth|license|subscription)key)' +
    '(?:s|hash|value|hex|pem|base64|\\d)?$|^(?:pass|pwd|otp|cvv|cvc)$',
);
const TOKEN = /(?:token|jwt|bearer)(?:s|value)?$/;
const HANDLE = /cursor$|(?:page|paging|pagination|next|continuation|sync|delta|skip|confirmation|idempotency)token$/;
/** A ticker, a contract's address, or an amount. */
const CURRENCY = /^(?:[a-z]{0,2}[A-Z]{2,8}(?:\.e)?|0x[\da-fA-F]{40}|\d{1,4}(?:\.\d+)?)$/;
/** Members that describe a secret without being it, as in a schema or a list of stored secrets. */
const DESCRIPTIVE =
  /^(?:id|name|type|title|description|format|status|scopes?|visibility|(?:created|updated|expires)at)$/;

/** `X-Api-Key`, `api_key` and `apiKey` are one name. */
export function bareName(key: string): string {
  return key.toLowerCase().replace(/[-_.\s]/g, '');
}

export function classifyName(name: string): NameKind {
  if (HANDLE.test(name)) return 'handle';
  if (SECRET.test(name)) return 'secret';
  return TOKEN.test(name) ? 'token' : 'plain';
}

export function isSecretUnder(kind: NameKind, value: string | number): boolean {
  if (kind === 'token') return typeof value === 'string' && value !== '' && !CURRENCY.test(value);
  return kind === 'secret' && value !== '';
}

export function isDescriptive(name: string): boolean {
  return DESCRIPTIVE.test(name);
}
