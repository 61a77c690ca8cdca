/** A tool as the pipeline runs it, whether it was declared from an operation or written by hand. */
import type { ZodType } from 'zod';
import type { Caller } from '../common/caller.js';
import type { JsonObject, JsonSchema } from '../common/json.js';
import type { HttpResponse, SendOptions } from '../http/connection.js';
import type { Effect } from '../openapi/effect.js';
import type { Api, Operation, Signatures } from '../openapi/operation.js';
import type { FieldMarks } from '../privacy/marks.js';
import type { ResultLayout } from '../results/layout.js';
import type { Store } from '../store/store.js';
import type { Paging } from './paging.js';
import type { ListedTool } from './tool-server.js';

export interface ToolArgument<Value = unknown, Required extends boolean = boolean> {
  readonly required: Required;
  /** What clients see. */
  readonly schema: JsonSchema;
  /** It travels in a request's body, where a null that the schema refuses is an error and not a placeholder. */
  readonly inBody?: boolean;
  /** It only judges: the tool gets the value that was given, never the validator's output. */
  loadValidator(): Promise<ZodType<Value>>;
}

/** What to tell the model beside the upstream's own reason, by HTTP status. */
export type Advice = Readonly<Record<number, string>>;

/** What a call gives: masked, and whole. */
export interface ToolOutput {
  /** JSON data, or a `Media`. */
  readonly data: unknown;
  /** Sentences of ours for the model. */
  readonly notices: readonly string[];
  /** All the arguments of the call for the next page, but for private and pinned ones. */
  readonly nextPage?: JsonObject;
  readonly hasMore?: boolean;
  /** How many rows all the pages hold. */
  readonly total?: number;
  /** By lower-case name. */
  readonly headers?: JsonObject;
}

/** What an answer says beside its data. It is not masked yet. */
export interface ResponseMetadata extends Paging {
  readonly headers?: JsonObject;
}

/** Makes a call one step of a job that must never be repeated, so a person is asked only where the call can wait. */
export interface Step {
  /** Ends the job: a read is cancelled, and a write that has not begun is never sent. */
  readonly signal: AbortSignal;
  /** The call waits for a person until `answered` settles. */
  onQuestion(answered: Promise<unknown>): void;
}

/** What a tool can reach during one call. */
export interface CallContext {
  /** Calls an operation with flat arguments and gives the JSON of its success. Any failure is a `CallError`. */
  request<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: SendOptions & { readonly advice?: Advice },
  ): Promise<S[Key]['result']>;
  /** Throws the `CallError` for an answer that is no success. `advice` says what a status means here. */
  expectSuccess(answer: HttpResponse, advice?: Advice): void;
  /** Like `request`, for a tool that reads the status and the body itself. */
  send<S extends Signatures<S>, Key extends keyof S>(
    api: Api<S>,
    key: Key,
    args: S[Key]['arguments'],
    options?: SendOptions & { readonly followRedirects?: boolean },
  ): Promise<HttpResponse>;
  /** Fetches a link that this tool's upstream gave, such as a signed one to a file. No credential goes with it. */
  download(url: string): Promise<HttpResponse>;
  /** Whether a result that held this text would have some of it masked. */
  holdsSecret(text: string): boolean;
  /** Calls another tool, by its served name, as this caller and under that tool's policy. A read reaches no write. */
  invoke(tool: string, args: unknown, step?: Step): Promise<ToolOutput>;
  /** Like `invoke`, where that call takes the place of this one: in the result, and in the audit log. */
  forward(tool: string, args: unknown): Promise<ToolOutput>;
  /** Whether this caller may ever call the tool with this served name. */
  canUse(tool: string): boolean;
  /** A tool as it would be listed, without its pinned arguments. */
  describeTool(tool: string): ListedTool;
  /** Turns the name of a tool of this overlay, or any prefixed name, into the served one. */
  resolveName(tool: string): string;
  /** Adds a sentence of ours to the result. */
  notice(text: string): void;
  /** Adds an answer's headers and paging to the result. */
  describeResponse(metadata: ResponseMetadata): void;
  progress(message: string): void;
  /** Puts a payment on this call's audit line. */
  recordPayment(payment: { readonly ledgerId: string; readonly amountBaseUnits: string }): void;
  /** Tokens, approvals and the ledger. */
  readonly store: Store;
  readonly caller: Caller;
  /** Set for reads only. */
  readonly signal?: AbortSignal;
}

/** What an overlay says of any tool. */
export interface ToolTraits<Args = JsonObject, Result = unknown> {
  /** Gives the MCP hints, and is what the operator's rules match. */
  readonly effect: Effect;
  /** A tool's name in backticks is replaced by the name that it is served under. */
  readonly description: string;
  /** Repeating the call changes nothing more. Reads are so already. */
  readonly idempotent?: boolean;
  /** A person approves each call, unless the operator lifts that. Default: what is destructive or spends. */
  readonly approval?: boolean;
  /** Arguments whose values appear in no result, error or log. */
  readonly private?: readonly (keyof Args & string)[];
  readonly result?: FieldMarks<Result> & ResultLayout<Result, Args>;
  /** It shows or uses what is the operator's own, such as their money, so `--public` leaves it out. */
  readonly personal?: boolean;
  /** The write that this tool previews. The two are blocked together, and share pinned and allowed values. */
  readonly previews?: string;
  /** Prefixed names of the tools that it invokes. It is served only with them, and a person is asked once for all. */
  readonly requires?: readonly string[];
  /** It only shows other tools or passes calls on to them, so the policy judges those and not this one. */
  readonly delegates?: boolean;
  /** Refuses a call before anyone is asked. Lines that it returns are shown to the person in place of the arguments. */
  check?(args: Args, context: CallContext): Promise<readonly string[] | undefined> | undefined;
  /** Runs only when a person must approve the call. It may refuse the call. Its lines head the question. */
  explain?(args: Args, context: CallContext): Promise<readonly string[]>;
}

/** What a call would take from a budget. Amounts are in base units. */
export interface Cost {
  readonly amount: string;
  readonly budget: string;
  readonly currency: { readonly symbol: string; readonly decimals: number };
  readonly perDay: string;
}

export interface OperationCall {
  readonly api: Api;
  readonly key: string;
  readonly args: JsonObject;
}

export interface Tool extends ToolTraits {
  /** The overlay's settings switch it off. This names the setting, for the refusal. */
  readonly blockedBy?: string;
  readonly arguments: Readonly<Record<string, ToolArgument>>;
  /** What the model calls those of the operation's arguments that it knows by another name. */
  readonly rename?: Readonly<Record<string, string | undefined>>;
  /** The operation that it calls, for a tool that was declared from one. */
  getOperation?(): Operation;
  /** The call of that operation which `run` will make for this same `args` object. */
  plan?(args: JsonObject, context: CallContext): Promise<OperationCall>;
  /** For the person who approves the call. Nothing when it would take no more than is paid or held already. */
  findCost?(args: JsonObject, context: CallContext): Promise<Cost | undefined>;
  /** Gives JSON data, or a `Media` for an image. */
  run(args: JsonObject, context: CallContext): Promise<unknown>;
}
