/** Finds an upstream's own reason in the body of a refusal. It cuts nothing: redaction must see each value whole. */
import { isObject, type JsonObject } from '../common/json.js';
import { withoutEntities } from './escapes.js';
import { bareName, classifyName, isSecretKind } from './secret-names.js';
import { isSecretUnder } from './secret-values.js';

/** Where APIs put their reason, the likeliest first. */
const REASON_KEYS = [
  'error',
  'message',
  'msg',
  'errormessage',
  'errordescription',
  'title',
  'detail',
  'details',
  'description',
  'reason',
  'errors',
  'issues',
  'hint',
  'defaultmessage',
  'errormessages',
  'messages',
  'innererror',
];
/** Where they list what is wrong with each field. */
const COMPLAINT_KEYS = [
  'violations',
  'fieldviolations',
  'invalidparams',
  'invalidparameters',
  'validationerrors',
  'validation',
  'fielderrors',
  'formerrors',
  'errordetails',
  'modelstate',
  'causes',
];
const CODE_KEYS = ['code', 'errorcode'];
const PLACE_KEYS = [
  'path',
  'loc',
  'field',
  'fieldname',
  'param',
  'parameter',
  'pointer',
  'propertypath',
  'property',
  'instancepath',
  'attribute',
  'source',
  'target',
  'location',
  'name',
];
/** With none of these, the members of `errors` are named after fields. */
const COMPLAINT_FORM = /^(?:message|msg|detail|code|reason)$/;
/** Debugging aids, and echoes of the request. */
const NOISE = /^(?:stack|stacktrace|trace|traceback|backtrace|exception|file|line|headers|request|config|input)$/;
const DEEPEST = 6;
const MOST_MEMBERS = 20;
const HTML = /^\s*<(?:!doctype html|html|head|body|h1|title|!--)/i;
const HTML_SEARCHED = 65_536;
const HEADLINE = /<(title|h1|pre)\b[^<>]{0,200}>([^<]*)</gi;

export function extractReason(body: unknown): string {
  const sentences = typeof body === 'string' && HTML.test(body) ? extractHeadlines(body) : sentencesIn(body, 0);
  return [...new Set(sentences.map((sentence) => sentence.trim()).filter(Boolean))].join('; ');
}

function extractHeadlines(html: string): string[] {
  const headlines = [...html.slice(0, HTML_SEARCHED).matchAll(HEADLINE)];
  return headlines.slice(0, 3).map(([, , text = '']) => withoutEntities(text));
}

function sentencesIn(value: unknown, depth: number): string[] {
  if (typeof value === 'string') return [value];
  if (depth > DEEPEST) return [];
  if (Array.isArray(value)) return value.slice(0, MOST_MEMBERS).flatMap((item) => sentencesIn(item, depth + 1));
  if (!isObject(value)) return [];
  // Complaints by field, where `title` or `description` is a field's name.
  const isByField = depth > 0 || 'title' in value || 'description' in value;
  if (isByField && Object.values(value).every(Array.isArray)) return labelled(value, depth);

  const members = new Map(Object.entries(value).map(([key, member]) => [bareName(key), member]));
  const under = (names: readonly string[]): string[] =>
    names.flatMap((name) => {
      const member = members.get(name);
      const isMap =
        name === 'errors' && isObject(member) && !Object.keys(member).some((key) => COMPLAINT_FORM.test(key));
      return isMap ? labelled(member, depth + 1) : sentencesIn(member, depth + 1);
    });
  const reasons = under([...REASON_KEYS, ...COMPLAINT_KEYS]);
  if (reasons.length === 0) return labelled(value, depth);
  const place = depth > 0 ? formatPlace(PLACE_KEYS.map((name) => members.get(name)).find(Boolean)) : '';
  return [...reasons.map((reason) => (place ? `${place}: ${reason}` : reason)), ...under(CODE_KEYS)];
}

/** An object of no known form is told member by member. */
function labelled(object: JsonObject, depth: number): string[] {
  return Object.entries(object)
    .slice(0, MOST_MEMBERS)
    .flatMap(([key, member]) => {
      const name = bareName(key);
      const isScalar = typeof member === 'string' || typeof member === 'number';
      const isSecret = isScalar
        ? isSecretUnder(classifyName(key), member)
        : isObject(member) && isSecretKind(classifyName(key));
      if (isSecret || NOISE.test(name)) return [];
      return (isScalar ? [member] : sentencesIn(member, depth + 1)).map((sentence) => `${key}: ${sentence}`);
    });
}

function formatPlace(place: unknown): string {
  // JSON:API puts it one level down.
  return [isObject(place) ? (place.pointer ?? place.parameter ?? place.header) : place]
    .flat()
    .filter((step) => typeof step === 'string' || typeof step === 'number')
    .join('.');
}
