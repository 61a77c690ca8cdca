/** Who sent a request: the bearer of the shared token, or with `auth` a caller who is known by name. */

import type { IncomingMessage } from 'node:http';
import type { Caller } from '../../common/caller.js';
import { isSameSecret } from '../../common/fingerprint.js';
import { Refusal } from './replies.js';
import type { ResourceServer } from './resource-server.js';

/** Refuses a stranger. It gives no caller where the server knows nobody by name. */
type Identify = (request: IncomingMessage) => Promise<Caller> | undefined;

export function createIdentify(token: string | undefined, resourceServer?: ResourceServer): Identify {
  if (resourceServer) return (request) => resourceServer.identify(readBearer(request));
  if (token === undefined) return () => undefined;
  return (request) => {
    if (isSameSecret(readBearer(request) ?? '', token)) return undefined;
    throw new Refusal(401, "Send the server's token: Authorization: Bearer TOKEN.", { 'www-authenticate': 'Bearer' });
  };
}

function readBearer({ headers }: IncomingMessage): string | undefined {
  return /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
