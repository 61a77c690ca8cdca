/** Serves handlers under the routes of a generated API, so that routes and bounds stay in the spec. */
import { isObject, type JsonObject } from '../common/json.js';
import type { Fetch } from '../http/connection.js';
import type { Api, Signatures } from '../openapi/operation.js';
import { type Arrival, checkedArguments, type Form } from './arguments.js';

/** Thrown by a handler, to answer with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: JsonObject,
  ) {
    super(`HTTP ${status}`);
  }
}

export interface Call<Args = JsonObject> extends Arrival {
  readonly url: string;
  readonly headers: Headers;
  /** The flat arguments, once they are within the spec's bounds. */
  checked(): Promise<Args>;
}

type Handler<Args, Result> = (call: Call<Args>) => Result | Response | Promise<Result | Response>;
export type Handlers<S extends Signatures<S>> = {
  readonly [Key in keyof S]?: Handler<S[Key]['arguments'], S[Key]['result']>;
};

/** How one upstream reads a request, and words its refusals. */
export interface Habits extends Form {
  splitPath?(path: string): string[];
  /** `isKnownPath` says that only the method is wrong. */
  unrouted(isKnownPath: boolean): Refusal;
  admit?(headers: Headers): void;
}

export const created = (body: unknown): Response => Response.json(body, { status: 201 });

const split = (path: string): string[] => path.split('/').filter(Boolean);

export function standIn<S extends Signatures<S>>(api: Api<S>, habits: Habits, handlers: Handlers<S>): Fetch;
export function standIn(api: Api, habits: Habits, handlers: Handlers<NonNullable<Api['signatures']>>): Fetch {
  const basePath = `${new URL(api.baseUrl ?? '').pathname}/`;
  const routes = Object.entries(api.operations).map(([key, { method, path }]) => ({ key, method, parts: split(path) }));

  async function answer(request: Request): Promise<unknown> {
    const { url, headers } = request;
    const { pathname, searchParams: query } = new URL(url);
    if (!`${pathname}/`.startsWith(basePath)) throw habits.unrouted(false);
    const segments = (habits.splitPath ?? split)(pathname.slice(basePath.length));
    const onPath = routes.filter(({ parts }) => fits(parts, segments));
    const route = onPath.find(({ method }) => method === request.method);
    if (!route) throw habits.unrouted(onPath.length > 0);
    habits.admit?.(headers);
    const handler = handlers[route.key];
    if (!handler) throw new Refusal(501, { error: `The sandbox does not stand in for ${route.key}.` });

    const text = await request.text();
    const path = Object.fromEntries(route.parts.map((part, at) => [part.replace(/[{}]/g, ''), segments[at]]));
    const arrival = { path, query, text, body: objectIn(text) };
    return handler({ ...arrival, url, headers, checked: () => checkedArguments(api, route.key, arrival, habits) });
  }

  return async (url, init) => {
    try {
      const result = await answer(new Request(url, init));
      return result instanceof Response ? result : Response.json(result);
    } catch (error) {
      if (error instanceof Refusal) return Response.json(error.body, { status: error.status });
      throw error;
    }
  };
}

function fits(parts: readonly string[], segments: readonly string[]): boolean {
  return parts.length === segments.length && parts.every((part, at) => part.startsWith('{') || part === segments[at]);
}

/** Anything but a JSON object reads as an empty one, which then lacks its required fields. */
export function objectIn(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}
