import { randomUUID } from 'node:crypto';
import type { CallSpan } from '../audit/telemetry.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import type { HttpResponse, SendOptions } from '../http/connection.js';
import { type HttpRequest, setHeader } from '../http/request.js';
import { isWrite } from '../openapi/effect.js';
import type { Api, Operation, Signatures } from '../openapi/operation.js';
import type { ApprovalRecord } from '../policy/approval.js';
import type { Redactor } from '../privacy/redactor.js';
import type { Store } from '../store/store.js';
import { getOperation } from '../tools/define-tool.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import { readJsonResult, selectHeaders, toUpstreamError } from '../tools/responses.js';
import type { Advice, CallContext, OperationCall, ResponseMetadata, Step, ToolOutput } from '../tools/tool.js';
import type { ClientSession, ListedTool } from '../tools/tool-server.js';
import { findTool, isUsable } from './find.js';
import { toRequestInput } from './request-input.js';
import type { Services, Upstream } from './services.js';
import { mayFollow, refuseOtherRoutes, refuseOtherUser } from './targets.js';
import { describeTool } from './validate.js';

export interface InvokeRequest extends ClientSession {
  /** The served name. */
  readonly tool: string;
  readonly args: unknown;
  /** The call that makes this one. */
  readonly parent?: Invocation;
  readonly isDryRun?: boolean;
  readonly onQuestion?: Step['onQuestion'];
}

/** A request as it will leave, but for its credentials. */
export interface PlannedRequest {
  readonly overlay: LoadedOverlay;
  readonly operation: Operation;
  /** By the operation's names. */
  readonly args: JsonObject;
  readonly pathValues: JsonObject;
  readonly request: HttpRequest;
  readonly baseUrl: string;
}

/** A call's output, with what the edge needs to show it. */
export interface InvokeResult extends ToolOutput {
  /** The tool that answered, which for a forwarded call is the inner one. */
  readonly tool: RegisteredTool;
  /** The values of the view arguments. */
  readonly view: JsonObject;
  /** The upstream's last response. It is not masked. */
  readonly response?: HttpResponse;
  /** Whether a served tool takes this data back at the same URL. */
  isWritable?(): boolean;
  /** Keeps the result a short while, for the calls that read its further parts. */
  keepSnapshot?(): void;
}

type Invoke = (services: Services, request: InvokeRequest) => Promise<InvokeResult>;
type RequestOptions = SendOptions & { readonly advice?: Advice };
type RedirectOptions = SendOptions & { readonly followRedirects?: boolean };
type Payment = Parameters<CallContext['recordPayment']>[0];

/** One call's view of the world, and what it gathers for the result and the audit line. */
export class Invocation implements CallContext {
  readonly id = randomUUID();
  readonly startedAt = performance.now();
  readonly caller: Caller;
  readonly parent?: Invocation;
  readonly notices: string[] = [];
  /** Set once it is found. A probe of `doctor` has none. */
  tool?: RegisteredTool;
  redactor: Redactor;
  /** The flag, rule or default that decided on it. */
  rule?: string;
  /** As whom its requests are made, where that depends on the caller. */
  actsAs?: readonly string[];
  approval?: ApprovalRecord;
  /** The id under which the limits count it. */
  room?: string;
  /** Its last write, whether or not that was sent. */
  write?: PlannedRequest;
  /** Whether the request that it stands for has left. A write's own reads do not count. */
  hasSent = false;
  /** The upstream's last response. */
  response?: HttpResponse;
  metadata?: ResponseMetadata;
  payment?: Payment;
  span?: CallSpan;
  /** The call that has taken this one's place. */
  forwarded?: Promise<InvokeResult>;
  readonly #invoke: Invoke;
  #wrote = false;
  /** About the last 401. */
  #credentialAdvice?: string;
  /** For the last operation. */
  #selectHeaders?: (response: HttpResponse) => JsonObject | undefined;

  constructor(
    readonly services: Services,
    readonly session: Omit<InvokeRequest, 'tool' | 'args'>,
    invoke: Invoke,
  ) {
    this.caller = session.caller ?? LOCAL_CALLER;
    this.parent = session.parent;
    this.redactor = services.redactor;
    this.#invoke = invoke;
  }

  get store(): Store {
    return this.services.store;
  }

  get signal(): AbortSignal | undefined {
    return this.tool?.definition.effect === 'read' ? this.session.signal : undefined;
  }

  request<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: RequestOptions,
  ): Promise<S[Key]['result']>;
  async request(api: Api, key: string, args: JsonObject, options?: RequestOptions): Promise<unknown> {
    const response = await this.send(api, key, args, options);
    this.expectSuccess(response, options?.advice);
    return readJsonResult(response, this.#wrote);
  }

  send<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: RedirectOptions,
  ): Promise<HttpResponse>;
  async send(api: Api, key: string, args: JsonObject, options?: RedirectOptions): Promise<HttpResponse> {
    if (this.session.isDryRun)
      throw new CallError('DRY_RUN', 'This request depends on a read, and a dry run sends nothing.');
    const [overlay, upstream] = this.#findUpstream(api);
    const planned = this.planRequest({ api, key, args });
    const { operation, request, baseUrl } = planned;
    const writes = options?.writes ?? isWrite(operation.method);
    const scope = this.services.policy.getScope(overlay);
    for (const [name, value] of Object.entries(options?.headers ?? {})) setHeader(request, name, value);
    if (writes) this.write = planned;
    await refuseOtherRoutes(planned, writes, this);
    await refuseOtherUser(planned, this);
    const response = await upstream.connection.sendRequest(operation, request, {
      authorize: (leaving) => {
        scope?.check(leaving, baseUrl, writes);
        this.#wrote ||= writes;
        this.hasSent ||= writes || this.tool?.definition.effect === 'read';
      },
      caller: this.caller,
      trace: this.span?.traceRequests(operation.path),
      signal: options?.signal ?? this.signal,
      mayFollow: options?.followRedirects ? (next) => mayFollow(next, upstream.connection.baseUrl, this) : undefined,
      writes,
    });
    this.response = response;
    this.#selectHeaders = (answer) => selectHeaders(answer, operation, api);
    if (response.status === 401) this.#credentialAdvice = upstream.adviseOnCredentials(operation);
    return response;
  }

  planRequest({ api, key, args }: OperationCall): PlannedRequest {
    const [overlay, { connection }] = this.#findUpstream(api);
    const operation = getOperation(api, key);
    const input = toRequestInput(operation, args);
    const request = connection.buildRequest(operation, input);
    return { overlay, operation, args, pathValues: input.path ?? {}, request, baseUrl: connection.baseUrl };
  }

  expectSuccess(response: HttpResponse, advice?: Advice): void {
    if (response.status >= 200 && response.status < 300) return;
    const usual = response.status === 401 ? this.#credentialAdvice : undefined;
    throw toUpstreamError(
      response,
      this.#wrote,
      this.redactor,
      advice?.[response.status] ?? usual,
      this.#selectHeaders?.(response),
    );
  }

  async download(url: string): Promise<HttpResponse> {
    const connection = this.tool && this.services.upstreams.get(this.tool.overlay)?.connection;
    const link = URL.parse(url);
    if (!connection || !link || !['https:', new URL(connection.baseUrl).protocol].includes(link.protocol)) {
      throw new CallError('UPSTREAM_ERROR', 'The upstream gave a link that is not an https URL.');
    }
    return connection.download(link, { signal: this.signal, trace: this.span?.traceRequests() });
  }

  holdsSecret(text: string): boolean {
    let isFound = false;
    this.redactor.data(text, undefined, ({ spans }) => {
      isFound ||= spans.some(({ isInvisible }) => !isInvisible);
    });
    return isFound;
  }

  invoke(tool: string, args: unknown, step?: Step): Promise<InvokeResult> {
    const request = { ...this.session, tool, args, parent: this };
    if (!step) return this.#invoke(this.services, request);
    const { signal, ask, offerPage, repeatsToAnswer } = this.session;
    return this.#invoke(this.services, {
      ...request,
      signal: signal ? AbortSignal.any([signal, step.signal]) : step.signal,
      ask: repeatsToAnswer ? undefined : ask,
      offerPage: repeatsToAnswer ? undefined : offerPage,
      onQuestion: step.onQuestion,
    });
  }

  forward(tool: string, args: unknown): Promise<ToolOutput> {
    this.forwarded = this.invoke(tool, args);
    return this.forwarded;
  }

  canUse(name: string): boolean {
    const tool = this.services.registry.find(name);
    return tool !== undefined && isUsable(this.services, tool, this.caller, this.tool);
  }

  describeTool(name: string): ListedTool {
    return describeTool(findTool(this.services, name, this.caller), this.services);
  }

  resolveName(name: string): string {
    return this.tool ? this.services.registry.resolveName(name, this.tool.overlay) : name;
  }

  progress(message: string): void {
    this.session.progress?.(message);
  }

  notice(text: string): void {
    this.notices.push(text);
  }

  describeResponse(metadata: ResponseMetadata): void {
    this.metadata = metadata;
  }

  recordPayment(payment: Payment): void {
    this.payment = payment;
    // The 402 of its quote is not how the payment ended.
    this.response = undefined;
  }

  /** Two overlays may serve one generated API from different servers, so a tool's own overlay comes first. */
  #findUpstream({ name }: Api): [LoadedOverlay, Upstream] {
    const matches = [...this.services.upstreams].filter(([{ definition }]) => definition.api?.name === name);
    const match = matches.length === 1 ? matches[0] : matches.find(([overlay]) => overlay === this.tool?.overlay);
    if (match) return match;
    throw new CallError('NOT_SERVED', `This tool needs ${name}. Ask the operator to serve it too, and only once.`);
  }
}
