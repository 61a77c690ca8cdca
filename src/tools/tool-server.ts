/** All that a transport sees of the tools. It names no MCP SDK. */

import type { Caller } from '../common/caller.js';
import type { JsonObject, JsonSchema } from '../common/json.js';
import type { MediaContent } from '../results/media.js';

export type ListedTool = {
  name: string;
  description: string;
  inputSchema: { type: 'object'; properties: Record<string, JsonSchema>; required?: string[] };
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; idempotentHint: boolean; openWorldHint: boolean };
};

export type ListedPrompt = {
  name: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
};

export type Content = { type: 'text'; text: string } | MediaContent;

export type CallResult = { content: Content[]; structuredContent?: JsonObject; isError?: true };

export interface Question {
  /** The same for as long as this request waits, and never used for another. */
  readonly id: string;
  /** Safe to show as it is. */
  readonly text: string;
}

/** Resolves true on an explicit yes, false on any other answer, and with nothing when no answer has come. */
export type Ask = (question: Question) => Promise<boolean | undefined>;

/** The client behind one call, and what it can do. */
export interface ClientSession {
  /** Absent when the transport knows nobody by name. */
  readonly caller?: Caller;
  /** The same object for every call on one lasting connection. */
  readonly connection?: object;
  /** Cancels a read. A write that has begun runs to its end, so that its outcome is recorded. */
  readonly signal?: AbortSignal;
  /** Puts a question to the person. Absent when the client cannot. */
  readonly ask?: Ask;
  /** Offers the person a page, and resolves true when they take it. That approves nothing. Absent when the client cannot. */
  readonly offerPage?: (question: Question & { readonly url: string }) => Promise<boolean | undefined>;
  /** The client takes a question as the end of the call, and answers by making the whole call again. */
  readonly repeatsToAnswer?: boolean;
  /** The trace that the client's call is part of, as W3C Trace Context writes it. It is not checked yet. */
  readonly traceparent?: string;
  /** The client's name, as it gives it. Nothing may rest on it. */
  readonly client?: string;
  readonly progress?: (message: string) => void;
}

/** What a client is shown. */
export interface Listing {
  readonly tools: ListedTool[];
  readonly prompts: ListedPrompt[];
  /** A prompt's text. Throws a `CallError` for an unknown prompt or a missing argument. */
  prompt(name: string, args?: Readonly<Record<string, string>>): string;
}

/** Its own listing holds all that any caller may be shown. */
export interface ToolServer extends Listing {
  /** Without what this caller can never use. With no caller, it is for a client that the transport knows by no name. */
  listFor(caller?: Caller): Listing;
  /** How to use the tools together, where their descriptions do not say. */
  readonly instructions?: string;
  /** Whether any tool that can be called spends money. */
  readonly spends: boolean;
  /** Never rejects: a failure is a result with `isError`. */
  call(name: string, args: unknown, session?: ClientSession): Promise<CallResult>;
  /** The server is ending, so calls stop waiting for a person, and scripts begin no more writes. */
  stopWaiting?(): void;
  /** Resolves once every write in flight has ended and is on record. */
  drain(): Promise<void>;
}
