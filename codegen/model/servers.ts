/** Server Objects. */
import type { SpecNode } from '../load/spec-node.js';

/** The first server of `owner`, with its variables at their defaults, if that makes an absolute URL. */
export function readServer(owner: SpecNode, prefix: string, base?: string): string | undefined {
  const url = readFirstUrl(owner);
  if (url === undefined || /[{}]/.test(url) || !URL.canParse(url, base)) return undefined;
  const { href, pathname, protocol } = new URL(url, base);
  if (protocol !== 'https:' && protocol !== 'http:') return undefined;
  return href.replace(/\/+$/, '') + findMissingPrefix(pathname, prefix);
}

/** What the first server says of the path, where it leaves the host to the reader: `/api/v1`, or `https://{host}/v1`. */
export function readRelativeServer(owner: SpecNode, prefix: string): string | undefined {
  const path = readFirstUrl(owner)?.replace(/^([^/]*\/\/[^/]*\{[^/]*|\{[^/]*\})/, '');
  if (!path || /^[^/]*:|^\/\/|[{}\\]/.test(path)) return undefined;
  return path.replace(/\/+$/, '') + findMissingPrefix(path, prefix) || undefined;
}

function readFirstUrl(owner: SpecNode): string | undefined {
  const servers = owner.at('servers').items();
  const urls = servers.map((server) =>
    server.at('url').text?.replace(/\{([^{}]*)\}/g, (placeholder, name: string) => {
      const fallback = server.at('variables').at(name).at('default');
      return fallback.exists ? String(fallback.value) : placeholder;
    }),
  );
  // Swagger 2.0 lists its schemes in any order, and without any it leaves the scheme out.
  const secure = urls[0]?.trim().replace(/^(http:)?\/\//, 'https://');
  return urls.includes(secure) || urls[0]?.startsWith('//') ? secure : urls[0]?.trim();
}

function findMissingPrefix(path: string, prefix: string): string {
  return path.replace(/\/+$/, '').endsWith(prefix) ? '' : prefix;
}
