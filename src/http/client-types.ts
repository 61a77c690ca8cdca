/**
 * openapi-fetch's client type, made strict. Its own infers the type of a call's options from the call,
 * so a misspelt optional parameter or body field compiles.
 */
import type { Client, FetchOptions, FetchResponse, ParseAs } from 'openapi-fetch';
import type { Method } from '../openapi/operation.js';

/** openapi-fetch has no QUERY. */
export type ClientMethod = Exclude<Method, 'QUERY'>;

/** openapi-fetch takes these for one call. Each would go round a guard. */
export const REFUSED_OPTIONS = ['baseUrl', 'fetch', 'pathSerializer'] as const;

type PathWith<Paths, Verb extends string> = {
  [Path in keyof Paths]: Paths[Path] extends Record<Verb, object> ? Path : never;
}[keyof Paths];

type OperationAt<Item, Verb extends string> = Item extends Record<Verb, infer Found extends object> ? Found : never;

type Options<Operation, As> = Omit<
  FetchOptions<Operation>,
  (typeof REFUSED_OPTIONS)[number] | 'parseAs' | 'method' | 'redirect' | 'dispatcher'
> & { parseAs?: As };

/** The options may be left out when the operation requires nothing. */
type OptionsArgument<Given> = object extends Given ? [options?: Given] : [options: Given];

type Call<Paths, Verb extends string> = <Path extends PathWith<Paths, Verb>, As extends ParseAs = 'json'>(
  path: Path,
  ...options: OptionsArgument<Options<OperationAt<Paths[Path], Verb>, As>>
) => Promise<FetchResponse<OperationAt<Paths[Path], Verb>, { parseAs: As }, `${string}/${string}`>>;

export type TypedClient<Paths extends object> = Pick<Client<Paths>, 'use' | 'eject'> & {
  readonly [Verb in ClientMethod]: Call<Paths, Lowercase<Verb>>;
};
