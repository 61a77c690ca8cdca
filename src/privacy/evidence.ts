/** Weighs a field's name with what stands around it: its siblings, the field above it, and the operation. */
import { isObject, type JsonObject } from '../common/json.js';
import type { SpecMarks } from './field-rules.js';
import { type Field, isSecretKind, type NameKind, readField, splitWords } from './secret-names.js';
import { UUID } from './secret-values.js';

/** What is known of the operation that gave a result. */
export interface Source extends SpecMarks {
  /** The operation's name and path. */
  readonly name: string;
  readonly path?: string;
  /** For each field that a tool derives, the field that it is made from. Both are bare names. */
  readonly origins?: ReadonlyMap<string, string>;
  /** Whether the API takes a value of this bare name as an ordinary argument, as it does a cursor or an id. */
  takesBack?(name: string): boolean;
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
  /^(?:parameter|variable|env|header|option|setting|field|key)?(?:name|key)$|^(?:header|variable|field|label|id)$/;
const SECRET_FLAG = /^(?:is)?(?:secret|sensitive|masked|secured?|encrypted|concealed|password)$/;
const SECRET_TYPE = /^(?:secure_?string|secret(?:_?text)?|password|encrypted|sensitive|concealed)$/i;
const PERSONAL_TYPE =
  /social_?security|tax_?(?:id|number)|taxpayer|passport|national_?id|drivers?_?licen|^(?:[a-z]{2}_)?(?:ssn|iban|ein|i?tin|vat)$/i;
const ACCOUNT_DETAIL =
  /routing|sortcode|^(?:bic|bsb|swift|institution|bankcode|branchcode|cv[vc]|exp(?:iry|iration)?month)/;
const PERSONAL_HOLDER = /(?:card|bankaccount|passport|identification|identitydocument|taxid|licen[cs]e)s?$/;
/** An invoice has one too. */
const DOCUMENT_NUMBER = /^(?:document|doc|id)(?:number|no)$/;
/** The private members of a JSON Web Key, from RFC 7518. */
const PRIVATE_JWK = /^(?:[dpqk]|d[pq]|qi)$/;
/** Under these names people write what they like about a resource. */
const NOTES = /^(?:tags|labels|annotations|metadata)$/;
/** Siblings that only a credential has. */
const GRANT = /^(?:expires|expiry|expiration|ttl|scopes?$|tokentype|refreshtoken|user$)/;
/** More members than this make a map, whose members say nothing of each other. */
const MOST_SIBLINGS = 64;
/** Where an operation deals in keys, one of this length need not look random. */
const LONG_KEY = /^(?=\D*\d)\S{24,}$/;

export interface FieldContext {
  readonly holder: JsonObject;
  readonly keys: readonly string[];
  /** The field that holds `holder`. */
  readonly outer: Field;
  readonly subject: Subject;
  readonly source: Source | undefined;
}

/** Whether a plain name stays plain here, as it does nearly everywhere. */
export function isOrdinaryPlace({ holder, outer }: FieldContext): boolean {
  const { kind, kty } = holder;
  const isSpecial = kind === 'Secret' || kind === 'SecretList' || kty !== undefined || outer === SECRET_ITEMS;
  return !isSpecial && !isSecretKind(outer.kind) && outer.name !== 'data';
}

/** The field with the kind that it has where it stands. */
export function weighField(field: Field, value: unknown, around: FieldContext): Field {
  const { name } = field;
  let { kind } = field;
  if (name === 'items' && around.holder.kind === 'SecretList') return SECRET_ITEMS;
  if (kind === 'plain') kind = weighPlain(name, value, around);
  else if (kind === 'carrier') kind = weighCarrier(name, around);
  else if (kind === 'token' || kind === 'key') kind = weighOpaque(field, value, around);
  return kind === field.kind ? field : { name, kind };
}

/** In a command's arguments, a flag such as `--password` names the item after it. */
export function weighItem(items: readonly unknown[], index: number, field: Field): Field {
  const [flag, value] = index > 0 ? [items[index - 1], items[index]] : [];
  if (typeof flag !== 'string' || !flag.startsWith('--') || flag.includes('=')) return field;
  const named = readField(flag);
  return isSecretKind(named.kind) && typeof value === 'string' && !value.startsWith('-') ? named : field;
}

/** The items of a Kubernetes list do not state their own `kind`. */
export const SECRET_ITEMS: Field = { name: 'items', kind: 'plain' };

/** A Kubernetes Secret keeps values of any name in its data. */
export function isSecretData(key: string, { holder, outer }: FieldContext): boolean {
  return (key === 'data' || key === 'stringData') && (holder.kind === 'Secret' || outer === SECRET_ITEMS);
}

function weighPlain(name: string, value: unknown, around: FieldContext): NameKind {
  const { holder, outer, subject } = around;
  if (typeof holder.kty === 'string') return PRIVATE_JWK.test(name) ? 'secret' : 'label';
  // A row that has a name describes one secret, where a map holds many.
  if (outer.kind === 'secrets' && typeof value === 'string' && !hasSibling(around, (key) => NAMING.test(key)))
    return 'secret';
  if (outer.kind === 'key' && /^(?:headers?|query)$/.test(name) && isObject(value)) return 'secrets';
  if (name === 'data' && subject === 'secret' && outer.name === 'data') return 'secrets';
  if (NOTES.test(name) || outer.name === 'key' || outer.kind === 'token' || outer.kind === 'header') return 'plain';
  return isSecretKind(outer.kind) && outer.kind !== 'personal' ? 'key' : 'plain';
}

function weighCarrier(name: string, around: FieldContext): NameKind {
  const { outer, subject } = around;
  if (name === 'sha1' || name === 'code') return subject ? 'key' : 'plain';
  if (name === 'number' || name === 'account') {
    return isAboutPerson(around) || hasSibling(around, (key) => ACCOUNT_DETAIL.test(key)) ? 'personal' : 'plain';
  }
  if (DOCUMENT_NUMBER.test(name)) return isAboutPerson(around) ? 'personal' : 'plain';
  if (name === 'plaintext') return 'key';
  if (hasSibling(around, flagsSecret)) return 'secret';
  const named = listPairedNames(around).find(({ kind }) => isSecretKind(kind));
  if (named && (named.kind !== 'key' || !isSecretKind(outer.kind))) return named.kind;
  if (outer.kind === 'header') return 'secret';
  if (isSecretKind(outer.kind)) return outer.kind;
  if (isAboutPerson(around) && !hasSibling(around, (key) => key.includes('currency'))) return 'personal';
  return subject && !NOTES.test(outer.name) ? subject : 'plain';
}

function isAboutPerson(around: FieldContext): boolean {
  const { name, kind } = around.outer;
  const namesDocument = (key: string, value: unknown): boolean =>
    typeof value === 'string' && key.endsWith('type') && PERSONAL_TYPE.test(value);
  return kind === 'personal' || PERSONAL_HOLDER.test(name) || hasSibling(around, namesDocument);
}

function flagsSecret(key: string, value: unknown): boolean {
  if (value === true) return SECRET_FLAG.test(key);
  return (key === 'type' || key === 'kind') && typeof value === 'string' && SECRET_TYPE.test(value);
}

/** A `token` or a `key` is as often an id as a credential. */
function weighOpaque({ name, kind }: Field, value: unknown, around: FieldContext): NameKind {
  const { outer, subject, source, holder } = around;
  if (typeof value !== 'string') return kind;
  // Services give their keys in twos, so that one can be changed while the other is in use.
  const isOfTwo = /^(?:primary|secondary)/.test(name) && hasSibling(around, (key) => /^secondary.*key$/.test(key));
  if (isOfTwo || (name !== 'key' && outer.kind === 'secret')) return 'secret';
  const isGranted = isSecretKind(outer.kind) && outer.kind !== 'token';
  if (subject || isGranted || hasSibling(around, (key) => GRANT.test(key))) {
    if (name === 'key') return hasSibling(around, (key) => key === 'value') ? 'label' : kind;
    return subject && LONG_KEY.test(value) ? 'token' : kind;
  }
  if (name === 'key' || (kind === 'key' && UUID.test(value))) return 'label';
  // Beside an `id`, a token is unlikely to be one too.
  const mayBeId = holder.id === undefined;
  return (mayBeId && UUID.test(value)) || ((mayBeId || name !== 'token') && source?.takesBack?.(name)) ? 'label' : kind;
}

/** The bare names that a field goes by: its own, the one that a sibling gives it, and that of the field it was made from. */
export function listNames({ name, kind }: Field, around: FieldContext): string[] {
  const paired = kind === 'carrier' ? listPairedNames(around).map((field) => field.name) : [];
  const origin = around.source?.origins?.get(name);
  return origin ? [name, origin] : [name, ...paired];
}

function listPairedNames({ holder, keys }: FieldContext): Field[] {
  const names: Field[] = [];
  for (const key of keys.length > MOST_SIBLINGS ? [] : keys) {
    const value = holder[key];
    // "Tether Token" is what something is called, and no variable.
    if (typeof value === 'string' && NAMING.test(readField(key).name) && !/ token$|:\/\//i.test(value))
      names.push(readField(value));
  }
  return names;
}

function hasSibling({ holder, keys }: FieldContext, test: (name: string, value: unknown) => boolean): boolean {
  return keys.length <= MOST_SIBLINGS && keys.some((key) => test(readField(key).name, holder[key]));
}
