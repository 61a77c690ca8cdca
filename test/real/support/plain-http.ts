import { Agent, fetch } from 'undici';

interface Server {
  baseUrl: string;
  headers: Record<string, string>;
  ca?: string;
}

/** Requests that do not pass through specgate, to seed a server and to check what a tool did to it. */
export function createPlainHttp({ baseUrl, headers: defaults, ca }: Server) {
  const dispatcher = new Agent({ connect: { ca } });

  /** Gives any answer. `body` goes as JSON, and `data` is the answer's JSON, if it is JSON. */
  async function request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(new URL(path.startsWith('/') ? baseUrl + path : path), {
      method,
      headers: { ...defaults, ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      body: JSON.stringify(body),
      redirect: 'manual',
      dispatcher,
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = bytes.length > 0 && response.headers.get('content-type')?.includes('json');
    const data = isJson ? JSON.parse(bytes.toString()) : undefined;
    return { status: response.status, headers: response.headers, bytes, data };
  }

  /** Gives the JSON of a success, and throws on any other answer. */
  async function send(...args: Parameters<typeof request>) {
    const { status, bytes, data } = await request(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]} answered ${status}: ${bytes}`);
    return data;
  }

  return {
    request,
    send,
    get: (path: string) => send('GET', path),
    post: (path: string, body: unknown) => send('POST', path, body),
  };
}
