/** Keeps the cookies that an API sets, apart for each caller, and only while the process lives. */
import type { CookieJar } from 'tough-cookie';
import type { Caller } from '../common/caller.js';
import type { Credential } from './credentials.js';
import { addCookies, HEADER_VALUE, type HttpRequest } from './request.js';
import type { Secrets } from './secrets.js';

export const SESSION = 'session cookies';

const MOST_CALLERS = 256;
/** The least that RFC 6265, section 6.1, asks a client to keep. */
const MOST_COOKIES = 50;
const LONGEST_COOKIE = 4096;
/** A shorter value, such as `en-US` or `true`, is masked only beside its name. */
const SHORTEST_SECRET = { usual: 12, ofSession: 6 };
const SESSION_NAME = /sess|sid|auth|token|login|jwt/i;

/** `identify` names the one who owns a session. Where it gives nothing, no cookie is kept. */
export function createSessions(identify: (caller?: Caller) => string | undefined, secrets: Secrets): Credential {
  /** The one that was set longest ago comes first. */
  const jars = new Map<string, CookieJar>();

  async function keep(id: string | undefined, url: string, lines: readonly string[]): Promise<void> {
    const { Cookie, CookieJar } = await import('tough-cookie');
    const jar = (id !== undefined && jars.get(id)) || new CookieJar(undefined, { rejectPublicSuffixes: false });
    const cookies = lines
      .filter((line) => line.length <= LONGEST_COOKIE && HEADER_VALUE.test(line))
      .slice(0, MOST_COOKIES)
      .flatMap((line) => Cookie.parse(line) ?? []);
    for (const cookie of cookies) jar.setCookieSync(cookie, url, { ignoreError: true });
    if (id !== undefined) remember(id, jar);
    const held = await jar.store.getAllCookies();
    // Those that are not kept are masked too, since this answer may repeat them.
    secrets.set(jar, [...held, ...cookies].flatMap(listForms));
    if (id === undefined) secrets.set(jar, []);
    for (const { domain, path, key } of held.slice(0, -MOST_COOKIES)) await jar.store.removeCookie(domain, path, key);
  }

  function remember(id: string, jar: CookieJar): void {
    jars.delete(id);
    jars.set(id, jar);
    for (const [oldest, dropped] of jars) {
      if (jars.size <= MOST_CALLERS) return;
      jars.delete(oldest);
      secrets.set(dropped, []);
    }
  }

  return {
    origin: SESSION,
    place: SESSION,
    addTo(request, _route, caller) {
      const id = identify(caller);
      const url = request.origin + request.path;
      const jar = id === undefined ? undefined : jars.get(id);
      if (jar) addSession(request, jar.getCookieStringSync(url));
      return async ({ headers }) => {
        const lines = [headers['set-cookie'] ?? []].flat();
        if (lines.length > 0) await keep(id, url, lines);
        return false;
      };
    },
  };
}

function listForms({ key, value }: { key: string; value: string }): string[] {
  const bare = value.replace(/^"(.*)"$/, '$1');
  if (bare === '') return [];
  return bare.length >= SHORTEST_SECRET[SESSION_NAME.test(key) ? 'ofSession' : 'usual'] ? [bare] : [`${key}=${value}`];
}

/** A cookie that the API has set takes the place of a given one with its name, as in a browser. */
function addSession(request: HttpRequest, session: string): void {
  if (session === '') return;
  const getName = (pair: string): string | undefined => pair.split('=', 1)[0]?.trim();
  const names = session.split(';').map(getName);
  const given = request.headers.cookie?.split(/;\s*/) ?? [];
  request.headers.cookie = given.filter((pair) => !names.includes(getName(pair))).join('; ');
  addCookies(request, session);
}
