import { CallError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import type { Connection, HttpResponse, RequestInput, SendOptions } from '../http/connection.js';
import type { Api, Operation, Route, Signatures } from '../openapi/operation.js';
import type { Redactor } from '../privacy/redactor.js';
import type { State } from '../store/state.js';
import { getOperation } from '../tools/define-tool.js';
import { readJsonResult, toUpstreamError } from '../tools/responses.js';
import type { Advice, CallContext } from '../tools/tool.js';

export interface Upstream {
  readonly connection: Connection;
  /** What to do about a 401: which variables hold this route's credentials. */
  credentialAdvice?(route: Route): string | undefined;
}

/** What all calls share. */
export interface Surroundings {
  /** By the name of the API. */
  readonly upstreams: ReadonlyMap<string, Upstream>;
  readonly state: State;
  readonly redactor: Redactor;
}

type RequestOptions = SendOptions & { readonly advice?: Advice };
type Payment = Parameters<CallContext['recordPayment']>[0];

/** One call's view of the world, and what it gathers for the result and the audit line. */
export class Invocation implements CallContext {
  readonly state: State;
  readonly notices: string[] = [];
  redactor: Redactor;
  signal?: AbortSignal;
  status?: number;
  /** The last JSON answer, as the upstream wrote it. */
  answerText?: string;
  payment?: Payment;
  nameOf = (tool: string): string => tool;
  readonly #upstreams: Surroundings['upstreams'];
  #wrote = false;
  /** About the last 401. */
  #credentialAdvice?: string;

  constructor(
    { upstreams, state, redactor }: Surroundings,
    readonly progress: (message: string) => void = () => {},
  ) {
    this.#upstreams = upstreams;
    this.state = state;
    this.redactor = redactor;
  }

  request<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: RequestOptions,
  ): Promise<S[Key]['result']>;
  async request(api: Api, key: string, args: JsonObject, options?: RequestOptions): Promise<unknown> {
    const answer = await this.send(api, key, args, options);
    this.expectSuccess(answer, options?.advice);
    const { value, text } = readJsonResult(answer, this.#wrote);
    this.answerText = text;
    return value;
  }

  send<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: SendOptions,
  ): Promise<HttpResponse>;
  async send(api: Api, key: string, args: JsonObject, options?: SendOptions): Promise<HttpResponse> {
    const upstream = this.#upstreams.get(api.name);
    if (!upstream) throw new CallError('NOT_SERVED', `This tool needs ${api.name}. Ask the operator to serve it too.`);
    const operation = getOperation(api, key);
    const writes = options?.writes ?? operation.method !== 'GET';
    this.#wrote ||= writes;
    const answer = await upstream.connection.send(operation, toRequestInput(operation, args), {
      signal: options?.signal ?? this.signal,
      headers: options?.headers,
      writes,
    });
    this.status = answer.status;
    if (answer.status === 401) this.#credentialAdvice = upstream.credentialAdvice?.(operation);
    return answer;
  }

  expectSuccess(answer: HttpResponse, advice?: Advice): void {
    if (answer.status >= 200 && answer.status < 300) return;
    const usual = answer.status === 401 ? this.#credentialAdvice : undefined;
    throw toUpstreamError(answer, this.#wrote, this.redactor, advice?.[answer.status] ?? usual);
  }

  notice(text: string): void {
    this.notices.push(text);
  }

  recordPayment(payment: Payment): void {
    this.payment = payment;
    // The 402 of its quote is not how the payment ended.
    this.status = undefined;
  }
}

/** Sorts flat arguments into the places where they travel. */
function toRequestInput(operation: Operation, args: JsonObject): RequestInput {
  const places: Partial<Record<'path' | 'query' | 'header' | 'cookie' | 'body', JsonObject>> = {};
  let payload: unknown;
  for (const [name, value] of Object.entries(args)) {
    const argument = operation.arguments[name];
    if (!argument || value === undefined) continue;
    if (argument.in === 'payload') payload = value;
    // A computed key stays a key, even when a spec calls a field `__proto__`.
    else places[argument.in] = { ...places[argument.in], [argument.wireName ?? name]: value };
  }
  if (payload !== undefined) return { ...places, body: payload };
  return places.body || !operation.body?.required ? places : { ...places, body: {} };
}
