/** The request paths that an API's calls may touch. */
import { unescape as unescapeUrl } from 'node:querystring';
import picomatch from 'picomatch';
import { ConfigError } from '../common/errors.js';
import type { HttpRequest } from '../http/request.js';
import type { Route } from '../openapi/operation.js';
import type { LoadedOverlay, ScopeSetting } from '../tools/overlay.js';
import { Denial } from './denial.js';

/** `**` stands for any number of segments. */
type Step = RegExp | '**';
/** In a template, `one` is a segment that a caller fills, and `many` one that may also hold slashes. */
type Segment = string | { readonly fills: 'one' | 'many' };

export class Scope {
  /** As the reason for a decision. */
  readonly reason: string;
  readonly #globs: { readonly reads?: readonly string[]; readonly writes?: readonly string[] };
  readonly #patterns = new Map<string, Step[]>();

  constructor({ reads, writes = reads, origin }: ScopeSetting) {
    this.reason = `scope (${origin})`;
    this.#globs = { reads, writes };
    for (const glob of [...(reads ?? []), ...(writes ?? [])]) this.#patterns.set(glob, compilePattern(glob, origin));
  }

  limits(writes: boolean): boolean {
    return this.#select(writes) !== undefined;
  }

  /** Whether any request of this route could be in scope. */
  mayAdmit(route: Route, writes: boolean): boolean {
    return this.#admits(splitTemplate(route), writes);
  }

  /** Throws unless every way in which a server might read the request's path is in scope. */
  check(request: HttpRequest, baseUrl: string, writes: boolean): void {
    if (!this.limits(writes)) return;
    const path = findPathBelow(baseUrl, request);
    const readings = path === undefined || mayEscape(path) ? undefined : listReadings(path);
    if (!readings?.every((segments) => this.#admits(segments, writes))) throw this.refuse(writes);
  }

  refuse(writes: boolean): Denial {
    const globs = this.#select(writes) ?? [];
    const kind = writes ? 'writes' : 'reads';
    const allowed = globs.length > 0 ? `${kind} only under ${globs.join(', ')}` : `no ${kind} here`;
    const advice = 'It was not sent. Stay within those paths, or tell the user; only the operator can widen them.';
    return new Denial(
      'OUT_OF_SCOPE',
      `This request is out of scope: the operator allows ${allowed}. ${advice}`,
      this.reason,
    );
  }

  #select(writes: boolean): readonly string[] | undefined {
    return writes ? this.#globs.writes : this.#globs.reads;
  }

  #admits(segments: readonly Segment[], writes: boolean): boolean {
    return this.#select(writes)?.some((glob) => matches(this.#patterns.get(glob) ?? [], segments)) ?? true;
  }
}

/** Refuses the two slips that would leave a scope limiting nothing, or everything. */
export function createScope(setting: ScopeSetting, { baseUrl, definition }: LoadedOverlay): Scope {
  const { reads, writes, origin } = setting;
  if (!reads && !writes) throw new ConfigError(`${origin}: a scope needs "writes" or "reads". For none, give [].`);
  for (const glob of [...(reads ?? []), ...(writes ?? [])]) {
    const below = stripBasePath(glob, baseUrl, Object.keys(definition.api?.operations ?? {}));
    if (below === undefined) continue;
    throw new ConfigError(
      `${origin}: the scope ${glob} repeats the base URL's path. Write the path below it: ${below}.`,
    );
  }
  return new Scope(setting);
}

/** What follows the base URL, or its path, in a `path` that starts with it although no operation's path does. */
export function stripBasePath(path: string, baseUrl: string, operationKeys: readonly string[]): string | undefined {
  const url = URL.parse(baseUrl);
  if (!url) return undefined;
  const base = url.pathname.replace(/\/?$/, '/');
  const isOwn = operationKeys.some((key) => `${key}/`.includes(` ${base}`));
  const starts = isOwn || base === '/' ? [url.origin + base] : [url.origin + base, base, base.slice(1)];
  const start = starts.find((one) => `${path}/`.toLowerCase().startsWith(one.toLowerCase()));
  return start && `/${path.slice(start.length)}`;
}

/** As it goes on the wire. Nothing for a request that goes elsewhere. */
export function findPathBelow(
  baseUrl: string,
  { origin, path }: Pick<HttpRequest, 'origin' | 'path'>,
): string | undefined {
  const url = origin + path;
  return `${url}/`.startsWith(`${baseUrl}/`) ? url.slice(baseUrl.length) || '/' : undefined;
}

/** As a person would write it in a condition. */
export function findDecodedPath(baseUrl: string, request: HttpRequest): string {
  return unescapeUrl(findPathBelow(baseUrl, request) ?? request.path);
}

function compilePattern(glob: string, origin: string): Step[] {
  if (!glob.startsWith('/') || /[?#]|\{[^,}]*\}|\{[^}]*\//.test(glob)) {
    const example =
      'Write a path below the base URL, with * for a part of a segment and ** for any segments, as in /repos/acme/**.';
    throw new ConfigError(`${origin}: ${JSON.stringify(glob)} is no scope. ${example}`);
  }
  return splitPath(glob).map((step) => (step === '**' ? step : picomatch.makeRe(step, { dot: true, nonegate: true })));
}

function splitPath(path: string): string[] {
  return path.split('/').filter(Boolean);
}

function splitTemplate({ path, parameters }: Route): Segment[] {
  const spansSegments = parameters.some((parameter) => parameter.in === 'path' && parameter.allowReserved);
  return splitPath(path.replace(/\{[^}]*\}/g, '{}').replace(/[?#].*/s, '')).map((segment) =>
    segment.includes('{}') ? { fills: spansSegments ? 'many' : 'one' } : segment,
  );
}

/** One server splits a path before it decodes it, another after, and a proxy before it may have decoded it already. */
export function listReadings(path: string): string[][] {
  if (!/[%\\?#]/.test(path)) return [splitPath(path)];
  const segments = splitPath(path).map((segment) => unescapeUrl(segment));
  const once = segments.join('/');
  return [
    segments.map((segment) => segment.replaceAll('/', '%2F')),
    ...[once, decodeAscii(once)].map((decoded) => splitPath(decoded.replaceAll('\\', '/').replace(/[?#].*/s, ''))),
  ];
}

/** Whether a reading climbs, as `..` and Tomcat's `..;` do, holds a NUL that could end the path early, or is no UTF-8. */
function mayEscape(path: string): boolean {
  try {
    return /(^|[/\\])\.\.?\s*([/\\;?#]|$)|\0/.test(decodeAscii(decodeURIComponent(path)));
  } catch {
    return true;
  }
}

function decodeAscii(text: string): string {
  return text.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
}

/** Follows every way through the pattern at once, so that its time is linear in the path. */
function matches(pattern: readonly Step[], segments: readonly Segment[]): boolean {
  // Most patterns are ruled out by their first steps, which can match in one way only.
  for (let at = 0; at < pattern.length; at++) {
    const [step, segment] = [pattern[at], segments[at]];
    if (step === '**' || typeof segment !== 'string') break;
    if (!step?.test(segment)) return false;
  }
  const passStars = (at: number): number[] => (pattern[at] === '**' ? [at, ...passStars(at + 1)] : [at]);
  let places = new Set(passStars(0));
  for (const segment of segments) {
    const next = [...places].flatMap((at) => {
      const step = pattern[at];
      if (step === undefined) return [];
      if (typeof segment !== 'string' && segment.fills === 'many')
        return pattern.map((_, index) => Math.max(at, index + 1));
      if (step === '**') return at;
      return typeof segment !== 'string' || step.test(segment) ? at + 1 : [];
    });
    places = new Set(next.flatMap(passStars));
  }
  return places.has(pattern.length);
}
