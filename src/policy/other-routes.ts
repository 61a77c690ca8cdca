/**
 * A path value can spell another operation's path: `admin` in `/docs/{id}`, or `prod/secrets` in `/namespaces/{name}`
 * for a server that decodes `%2F` before it routes, as Kubernetes does.
 */
import { memoized } from '../common/lazy.js';
import type { Api, Operation } from '../openapi/operation.js';
import { listReadings } from './scope.js';

/** A template's segments, each as the texts around its parameters, in lower case. */
type Template = readonly (readonly string[])[];

interface Route {
  readonly key: string;
  readonly template: Template;
}

export interface OtherRoute {
  readonly key: string;
  /** The request's path, as the server that takes it for this route reads it. */
  readonly path: string;
}

const MAY_SPLIT = /%(2f|5c|25)/i;

/** The other operations that a server might give this request of `operation` to. `path` lies below the base URL. */
export function findOtherRoutes(api: Api, operation: Operation, path: string): OtherRoute[] {
  const { own, siblings, twins } = getNeighbours(operation, api);
  if (twins.length === 0 && !MAY_SPLIT.test(path)) return [];
  return listReadings(path).flatMap((segments) => {
    const texts = segments.map((segment) => segment.trim().toLowerCase());
    const found =
      texts.length > own.length
        ? siblings.filter(({ template }) => fitsSplit(template, own, texts))
        : twins.filter(({ template }) => template.length === texts.length && fits(template, texts));
    return found.map(({ key }) => ({ key, path: `/${segments.map(encodeURIComponent).join('/')}` }));
  });
}

/** From the keys, since the operations of a large API are parsed only as they are needed. */
const listRoutes = memoized((api: Api): Route[] =>
  Object.keys(api.operations).map((key) => ({ key, template: parseTemplate(key.slice(key.indexOf(' ') + 1)) })),
);

/** `siblings` share its method. `twins` are as long too, and have text where it has a parameter. */
const getNeighbours = memoized(({ method, path }: Operation, api: Api) => {
  const own = parseTemplate(path);
  const methods = method === 'HEAD' ? ['HEAD ', 'GET '] : [`${method} `];
  const siblings = listRoutes(api).filter(({ key }) => methods.some((start) => key.startsWith(start)));
  const isFixed = (index: number): boolean => own[index]?.length === 1;
  const twins = siblings.filter(
    ({ template }) =>
      template.length === own.length &&
      template.every((pieces, index) => !isFixed(index) || fitsSegment(pieces, own[index]?.[0] ?? '')) &&
      template.some((pieces, index) => !isFixed(index) && addsText(pieces, own[index])),
  );
  return { own, siblings, twins };
});

/** A last parameter may take slashes, as a file's path does. That counts only where a value has spelt part of the route. */
function fitsSplit(template: Template, own: Template, texts: readonly string[]): boolean {
  if (template.length > texts.length || !fits(template, texts)) return false;
  if (template.length === texts.length) return true;
  return template.at(-1)?.join('') === '' && template.some((pieces, index) => addsText(pieces, own[index]));
}

function addsText(pieces: readonly string[], own: readonly string[] = []): boolean {
  return pieces.join('') !== '' && pieces.join('/') !== own.join('/');
}

/** Servers overlook a format's suffix, as in `/docs/admin.json`. */
function fits(template: Template, texts: readonly string[]): boolean {
  return template.every((pieces, index) => {
    const text = texts[index] ?? '';
    return fitsSegment(pieces, text) || (index === texts.length - 1 && fitsSegment(pieces, text.replace(/\.\w+$/, '')));
  });
}

function fitsSegment(pieces: readonly string[], text: string): boolean {
  if (pieces.length === 1) return pieces[0] === text;
  return (
    text.startsWith(pieces[0] ?? '') && text.endsWith(pieces.at(-1) ?? '') && pieces.every((one) => text.includes(one))
  );
}

function parseTemplate(path: string): Template {
  const segments = path
    .replace(/\{[^}]*\}/g, '{}')
    .replace(/[?#].*/s, '')
    .toLowerCase()
    .split('/');
  return segments.filter(Boolean).map((segment) => segment.split('{}'));
}
