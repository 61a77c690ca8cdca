/** Weighs a field's name with what stands around it: its siblings, the field above it, and the operation. */
import { isObject, type JsonObject } from '../common/json.js';
import { bareName, classifyName, isSecretKind, type NameKind, splitWords } from './secret-names.js';
import { UUID } from './secret-values.js';

/** What is known of the operation that gave a result. */
export interface Source {
  /** The operation's name and path. */
  readonly name: string;
  readonly path?: string;
  /** The paths in its response that the spec marks as secret. */
  readonly secretFields?: readonly (readonly string[])[];
  /** Whether the API takes a value of this bare name as an ordinary argument, as it does a cursor or an id. */
  takesBack?(name: string): boolean;
}

export interface Field {
  readonly name: string;
  readonly kind: NameKind;
}

/** What an operation deals in, by the last noun of its name or its path. */
export type Subject = 'secret' | 'key' | undefined;

const SECRET_SUBJECT = /(?:secret|password|credential)s?$/;
const KEY_SUBJECT = /(?:key|token|hmac|login|oauth|auth|authenticate|session)s?$/;
/** Words that follow the noun in an operation's name. */
const AFTER_NOUN =
  /^(?:get|list|create|update|set|put|post|read|generate|regenerate|rotate|or|value|version|access|v)s?$/;

export function findSubject({ name, path = '' }: Source): Subject {
  const nouns = [name, path.replace(/\{[^}]*\}/g, '')].map(
    (text) => splitWords(text).findLast((word) => !AFTER_NOUN.test(word)) ?? '',
  );
  if (nouns.some((noun) => SECRET_SUBJECT.test(noun))) return 'secret';
  return nouns.some((noun) => KEY_SUBJECT.test(noun)) ? 'key' : undefined;
}

/** The sibling that names a `value`. */
const NAMING =
  /^(?:parameter|variable|env|header|option|setting|field|key)?(?:name|key)$|^(?:header|variable|label|id)$/;
const SECRET_FLAG = /^(?:is)?(?:secret|sensitive|masked|secured?|encrypted|concealed|password)$/;
const SECRET_TYPE = /^(?:secure_?string|secret(?:_?text)?|password|encrypted|sensitive|concealed)$/i;
const PERSONAL_TYPE =
  /ssn|social_?security|tax|passport|national_?id|driver|iban|^(?:us_|eu_|gb_)?(?:ein|tin|itin|vat)$/i;
const BANK_CODE = /routing|sortcode|^(?:bic|bsb|swift|institution|bankcode|branchcode)/;
const CARD_DETAIL = /^(?:cv[vc]|exp(?:iry|iration)?(?:month|year))/;
const PERSONAL_HOLDER = /(?:card|bankaccount|passport|identification|taxid|licen[cs]e)s?$/;
/** The private members of a JSON Web Key, from RFC 7518. */
const PRIVATE_JWK = /^(?:[dpqk]|d[pq]|qi)$/;
/** Under these names people write what they like about a resource. */
const NOTES = /^(?:tags|labels|annotations|metadata)$/;
/** Siblings that only a credential has. */
const GRANT = /^(?:expires|expiry|expiration|ttl|scopes?$|tokentype|refreshtoken|user$)/;
/** More members than this make a map, whose members say nothing of each other. */
const MOST_SIBLINGS = 64;
/** Where an operation deals in keys, one of this length need not look random. */
const LONG_KEY = 24;

export interface Surroundings {
  readonly holder: JsonObject;
  readonly keys: readonly string[];
  /** The field that holds `holder`. */
  readonly outer: Field;
  readonly subject: Subject;
  readonly source: Source | undefined;
}

/** The field with the kind that it has where it stands. */
export function weighField(field: Field, value: unknown, around: Surroundings): Field {
  const { name } = field;
  let { kind } = field;
  if (name === 'items' && around.holder.kind === 'SecretList') return SECRET_ITEMS;
  if (kind === 'plain') kind = weighPlain(name, value, around);
  else if (kind === 'carrier') kind = weighCarrier(name, around);
  else if (kind === 'token' || kind === 'key') kind = weighOpaque(field, value, around);
  return kind === field.kind ? field : { name, kind };
}

/** The items of a Kubernetes list do not state their own `kind`. */
export const SECRET_ITEMS: Field = { name: 'items', kind: 'plain' };

/** A Kubernetes Secret keeps values of any name in its data. */
export function isSecretData(key: string, { holder, outer }: Surroundings): boolean {
  return (key === 'data' || key === 'stringData') && (holder.kind === 'Secret' || outer === SECRET_ITEMS);
}

function weighPlain(name: string, value: unknown, { holder, outer, subject }: Surroundings): NameKind {
  if (typeof holder.kty === 'string') return PRIVATE_JWK.test(name) ? 'secret' : 'label';
  if (outer.kind === 'secrets' && typeof value === 'string') return 'secret';
  if (outer.kind === 'key' && /^(?:headers?|query)$/.test(name) && isObject(value)) return 'secrets';
  if (name === 'data' && subject === 'secret' && outer.name === 'data') return 'secrets';
  if (NOTES.test(name) || outer.name === 'key' || outer.kind === 'token' || outer.kind === 'header') return 'plain';
  return isSecretKind(outer.kind) && outer.kind !== 'personal' ? 'key' : 'plain';
}

function weighCarrier(name: string, around: Surroundings): NameKind {
  const { outer, subject } = around;
  const siblings = listSiblings(around);
  const isPersonal =
    outer.kind === 'personal' ||
    PERSONAL_HOLDER.test(outer.name) ||
    siblings.some(([key, value]) => key.endsWith('type') && typeof value === 'string' && PERSONAL_TYPE.test(value));
  if (name === 'number' || name === 'account') {
    return isPersonal || siblings.some(([key]) => BANK_CODE.test(key) || CARD_DETAIL.test(key)) ? 'personal' : 'plain';
  }
  if (name === 'sha1' || name === 'code') return subject ? 'key' : 'plain';
  if (siblings.some(flagsSecret)) return 'secret';
  const named = siblings
    .flatMap(([key, value]) => (NAMING.test(key) && typeof value === 'string' ? [classifyName(value.slice(-64))] : []))
    .find(isSecretKind);
  if (named) return named;
  if (outer.kind === 'header') return 'secret';
  if (isSecretKind(outer.kind)) return outer.kind;
  if (isPersonal && siblings.length <= 4 && !siblings.some(([key]) => key.includes('currency'))) return 'personal';
  return NOTES.test(outer.name) ? 'plain' : (subject ?? 'plain');
}

function flagsSecret([key, value]: readonly [string, unknown]): boolean {
  if (value === true) return SECRET_FLAG.test(key);
  return (key === 'type' || key === 'kind') && typeof value === 'string' && SECRET_TYPE.test(value);
}

/** A `token` or a `key` is as often an id as a credential. */
function weighOpaque({ name, kind }: Field, value: unknown, around: Surroundings): NameKind {
  const { outer, subject, source } = around;
  if (typeof value !== 'string') return kind;
  const siblings = listSiblings(around).map(([key]) => key);
  const isGranted = isSecretKind(outer.kind) && outer.kind !== 'token';
  if (subject || isGranted || siblings.some((key) => GRANT.test(key))) {
    if (name === 'key') return siblings.includes('value') ? 'label' : kind;
    return subject && value.length >= LONG_KEY && /^\S*\d\S*$/.test(value.slice(0, 200)) ? 'token' : kind;
  }
  if (name === 'key' || source?.takesBack?.(name)) return 'label';
  const isId = UUID.test(value) && (kind === 'key' || !siblings.includes('id'));
  return isId ? 'label' : kind;
}

function listSiblings({ holder, keys }: Surroundings): (readonly [string, unknown])[] {
  return keys.length > MOST_SIBLINGS ? [] : keys.map((key) => [bareName(key), holder[key]]);
}
