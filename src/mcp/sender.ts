/** What HTTP knows of a message's sender, on its way through either SDK to our handlers. */
import type { AuthInfo } from '@modelcontextprotocol/sdk/server/auth/types.js';
import type { Caller } from '../common/caller.js';

/** It has the shape that the SDKs carry, and no token. A program's own `AuthInfo` is never taken for one. */
export class Sender implements AuthInfo {
  readonly token = '';
  readonly clientId = '';
  readonly scopes: string[] = [];

  constructor(
    readonly caller: Caller | undefined,
    /** The request's header of that name. */
    readonly traceparent: unknown,
  ) {}
}

export function readCaller(authInfo: unknown): Caller | undefined {
  return authInfo instanceof Sender ? authInfo.caller : undefined;
}

/** The message's own wins, since one request may carry several calls. */
export function readTraceparent(authInfo: unknown, meta?: Readonly<Record<string, unknown>>): string | undefined {
  const given = meta?.traceparent ?? (authInfo instanceof Sender ? authInfo.traceparent : undefined);
  return typeof given === 'string' ? given : undefined;
}
