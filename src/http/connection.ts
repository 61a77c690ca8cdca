import type { Route } from '../openapi/operation.js';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface ConnectionOptions {
  /** Replaces every server that the spec names. */
  readonly baseUrl?: string;
  readonly fetch?: Fetch;
  /** Secrets by security scheme. A basic one is `user:password`. */
  readonly credentials?: Readonly<Record<string, string | undefined>>;
  /** The deadline for a whole exchange, retries included. */
  readonly timeoutMs?: number;
  /** The most bytes of an answer, after decompression. */
  readonly maxResponseBytes?: number;
  /** How often to repeat a read after a 429, a 5xx or a network failure. */
  readonly retries?: number;
  readonly allowPlainHttp?: boolean;
}

export interface SendOptions {
  readonly signal?: AbortSignal;
  /** Headers beside those that the spec declares. */
  readonly headers?: Readonly<Record<string, string>>;
  /** A write is never retried, and a lost answer to one is `OUTCOME_UNKNOWN`. Default: all but GET, HEAD and OPTIONS. */
  readonly writes?: boolean;
}

/** Values by their names on the wire. */
export interface RequestInput {
  readonly path?: Readonly<Record<string, unknown>>;
  readonly query?: Readonly<Record<string, unknown>>;
  readonly header?: Readonly<Record<string, unknown>>;
  readonly cookie?: Readonly<Record<string, unknown>>;
  readonly body?: unknown;
}

export interface HttpResponse {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly bytes: Buffer;
}

export interface Connection {
  readonly baseUrl: string;
  /** Every form in which a credential goes out, for the redactor. */
  readonly secrets: readonly string[];
  /** Resolves with any status but a redirect. Every other failure is a `CallError`. */
  send(route: Route, input: RequestInput, options?: SendOptions): Promise<HttpResponse>;
}
