/** A tool as the pipeline runs it, whether it was declared from an operation or written by hand. */
import type { ZodType } from 'zod';
import type { JsonObject, JsonSchema } from '../common/json.js';
import type { HttpResponse, SendOptions } from '../http/connection.js';
import type { Api, Signatures } from '../openapi/operation.js';
import type { Effect } from '../policy/rules.js';
import type { FieldMarks } from '../privacy/marks.js';
import type { ResultLayout } from '../results/layout.js';
import type { State } from '../store/state.js';

export interface ToolArgument<Value = unknown, Required extends boolean = boolean> {
  readonly required: Required;
  /** What clients see. */
  readonly schema: JsonSchema;
  /** It only judges: the tool gets the value that was given, never the validator's output. */
  loadValidator(): Promise<ZodType<Value>>;
}

/** What to tell the model beside the upstream's own reason, by HTTP status. */
export type Advice = Readonly<Record<number, string>>;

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
    options?: SendOptions,
  ): Promise<HttpResponse>;
  /** The name under which a tool of this overlay is served, for messages. */
  nameOf(tool: string): string;
  /** Adds a sentence of ours to the result. */
  notice(text: string): void;
  progress(message: string): void;
  /** Puts a payment on this call's audit line. */
  recordPayment(payment: { readonly ledgerId: string; readonly amountBaseUnits: string }): void;
  /** Tokens, approvals and the ledger. */
  readonly state: State;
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
  /** A person approves each call, unless the operator lifts that. */
  readonly approval?: boolean;
  /** Arguments whose values appear in no result, error or log. */
  readonly private?: readonly (keyof Args & string)[];
  readonly result?: FieldMarks<Result> & ResultLayout<Result, Args>;
  /** It shows or uses the operator's own wallet, so `--public` leaves it out. */
  readonly usesWallet?: boolean;
  /** The write that this tool previews. The two are blocked together, and share pinned and allowed values. */
  readonly previews?: string;
  /** Prefixed names of tools without which this one is not served. */
  readonly requires?: readonly string[];
  /** Refuses a call before anyone is asked. Lines that it returns are shown to the person in place of the arguments. */
  check?(args: Args, context: CallContext): Promise<readonly string[] | undefined> | undefined;
}

export interface Tool extends ToolTraits {
  readonly arguments: Readonly<Record<string, ToolArgument>>;
  /** Gives JSON data, or a `Media` for an image. */
  run(args: JsonObject, context: CallContext): Promise<unknown>;
}

/** Stands in front of many tools. The call goes on as the tool that it picks, under that tool's policy. */
export interface Dispatcher extends Pick<Tool, 'effect' | 'description' | 'arguments'> {
  dispatch(args: JsonObject): { readonly tool: string; readonly args: unknown };
}
