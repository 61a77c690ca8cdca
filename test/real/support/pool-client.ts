import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CACHE, type ServerName } from './programs.js';

/** Where the pool of `npm run real:servers` listens. */
export const SHARED_SOCKET = join(CACHE, 'pool.sock');

async function askPool(socketPath: string, path: string) {
  const [response] = await once(get({ socketPath, path, agent: false }), 'response');
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(body);
  return JSON.parse(body);
}

export function isPoolRunning(socketPath: string) {
  return askPool(socketPath, '/').then(
    () => true,
    () => false,
  );
}

/** Has the pool start a server unless it runs already, and gives what its starter returned. */
export function requestServer<Access>(server: ServerName): Promise<Access> {
  return askPool(process.env.REAL_SERVERS_SOCKET ?? SHARED_SOCKET, `/${server}`);
}

/** Test files and runs share a server, so each works under names of its own. */
export const makeUniqueName = (prefix: string) => prefix + randomBytes(4).toString('hex');
