/** Judges a value that a text has given a name, in whatever format. */
import type { FieldList } from './field-rules.js';
import { bareName, isSecretKind, type NameKind, readField, SECRET_STEMS } from './secret-names.js';
import { isSecretLiteral, isSecretSetting } from './secret-values.js';
import { matchSpans, type Span, shiftSpan } from './spans.js';

export interface FieldLists {
  readonly redact?: FieldList;
  readonly reveal?: FieldList;
}

export interface Name {
  readonly written: string;
  /** `listed` is a name in the operator's `redact`, whose every value is masked. */
  readonly kind: NameKind | 'listed';
}

/** Names that mean a credential in a link, and anything at all elsewhere. */
const LINK_ONLY = /^(?:key|code|sig|signature)$/i;
const MAY_BE_SECRET = new RegExp(SECRET_STEMS, 'i');

/** Undefined when no value of this name is masked. */
export function readName(written: string, { redact, reveal }: FieldLists, isInLink = false): Name | undefined {
  if (redact?.hasName(written)) return { written, kind: 'listed' };
  if (reveal?.hasName(written)) return undefined;
  if (LINK_ONLY.test(written)) return isInLink || written === 'KEY' ? { written, kind: 'key' } : undefined;
  const kind = MAY_BE_SECRET.test(written) ? readField(written).kind : 'plain';
  return isSecretKind(kind) ? { written, kind } : undefined;
}

/** What is secret in `value`, which begins at `start` of its text. `isSetting` says that it stands in no program. */
export function judgeValue({ written, kind }: Name, value: string, start: number, isSetting = false): Span[] {
  if (kind === 'header') return findInHeader(written, value).map((span) => shiftSpan(span, start));
  const isSecret =
    kind === 'listed' ? value !== '' : isSetting ? isSecretSetting(kind, value) : isSecretLiteral(kind, written, value);
  return isSecret ? [{ start, end: start + value.length }] : [];
}

const COOKIE = /(?:^|; ?)(?!(?:path|domain|expires|max-age|samesite)=)[\w.-]{1,100}=([^\s;]+)/gi;
const AFTER_SCHEME = /^(?:[A-Za-z][\w-]{1,30} )?([\w.~+/=:-]{8,}$|(?<= )\w+=.*)/g;

/** The scheme and the cookies' names stay, since they tell what kind of credential is in use. */
function findInHeader(name: string, value: string): Span[] {
  if (bareName(name).endsWith('cookie'))
    return matchSpans(value, COOKIE, (text) => isSecretLiteral('token', name, text));
  return matchSpans(
    value,
    AFTER_SCHEME,
    (text) => /[\d=]|^[^.]{24}/.test(text) && isSecretLiteral('secret', name, text),
  );
}
