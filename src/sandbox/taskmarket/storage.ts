/** The host that keeps submitted files. It lies apart from the API, which only hands out links to it. */
import type { Fetch } from '../../http/connection.js';

export const STORAGE_HOST = 'files.sandbox.invalid';

export class Storage {
  readonly objects = new Map<string, Uint8Array<ArrayBuffer>>();
  origin = `https://${STORAGE_HOST}`;

  linkTo(key: string): string {
    return `${this.origin}/${key}?signature=sandbox`;
  }

  readonly fetch: Fetch = async (url, init) => {
    const request = new Request(url, init);
    const key = new URL(url).pathname.slice(1);
    if (request.method === 'PUT') {
      this.objects.set(key, new Uint8Array(await request.arrayBuffer()));
      return new Response();
    }
    const bytes = this.objects.get(key);
    return bytes ? new Response(bytes) : new Response('No such key', { status: 404 });
  };
}
