/** What the console's server says to its page. Both compile this file, so it imports nothing. */

/** How a person proves who they are: by a link that was opened for them, or by typing the console's token. */
export type SignInMethod = 'link' | 'token' | 'issuer';

/** A store of real calls, or of rehearsals. */
export type StoreName = 'live' | 'sandbox';

export interface SessionView {
  readonly person: string;
  readonly version: string;
  readonly stores: readonly StoreName[];
}

/** An exact decimal, such as `2.5`. */
export type Decimal = string;

/** A line in the list of questions. */
export interface ApprovalItem {
  readonly id: string;
  readonly store: StoreName;
  readonly status: 'waiting' | 'granted' | 'refused';
  readonly tool: string;
  readonly headline: string;
  readonly expiresAt: number;
  readonly cost?: CostView;
}

export interface CostView {
  readonly budget: string;
  readonly symbol: string;
  readonly amount: Decimal;
  readonly perDay: Decimal;
  /** Spent or held, apart from this payment. */
  readonly used: Decimal;
  /** After this payment. Absent when it no longer fits under the cap. */
  readonly left?: Decimal;
}

export interface ApprovalsView {
  /** Changes whenever the list does. */
  readonly version: string;
  /** The store's clock, which the browser's may differ from. */
  readonly now: number;
  readonly approvals: readonly ApprovalItem[];
}

/** A question in full. It never changes. */
export interface QuestionView {
  readonly caller?: string;
  readonly client?: string;
  readonly target: string;
  readonly effect: string;
  readonly rule?: string;
  readonly lines: readonly string[];
  readonly request: string;
  readonly edits: readonly { readonly name: string; readonly lines: readonly string[] }[];
  /** The fields that the request changes too, and that `edits` does not show. */
  readonly omitted?: readonly string[];
}

export interface BudgetView {
  readonly name: string;
  readonly symbol: string;
  readonly perDay: Decimal;
  readonly perPayment?: Decimal;
  readonly spent: Decimal;
  readonly held: Decimal;
  readonly remaining: Decimal;
  /** What was paid on each of the days that the page asked for. */
  readonly days: readonly Decimal[];
}

export interface PaymentView {
  readonly id: string;
  readonly status: 'held' | 'paid' | 'released';
  readonly createdAt: number;
  readonly budget: string;
  readonly amount: Decimal;
  readonly symbol: string;
  readonly title: string;
  readonly summary: readonly string[];
  /** A server is still at work on it. */
  readonly isRunning: boolean;
}

export interface SpendingView {
  readonly budgets: readonly BudgetView[];
  readonly payments: readonly PaymentView[];
  readonly hasMore: boolean;
}

export interface CallView {
  readonly callId: string;
  readonly time: string;
  readonly caller: string;
  readonly tool: string;
  readonly outcome: 'success' | 'refused' | 'error';
  readonly code?: string;
  readonly status?: number;
  readonly method?: string;
  readonly path?: string;
  readonly rule?: string;
  readonly approval?: { readonly id: string; readonly by?: string };
  readonly payment?: PaymentView;
}

export interface ActivityView {
  readonly calls: readonly CallView[];
  readonly hasMore: boolean;
}

export interface ToolView {
  readonly name: string;
  readonly description: string;
  readonly effect: string;
  readonly decision: 'allow' | 'ask' | 'deny';
  readonly reason: string;
  readonly dependsOn?: readonly string[];
  /** It is allowed, but some calls of it need a yes. */
  readonly mayAsk?: boolean;
}

export interface ToolsView {
  /** Whose policy this is, in a sentence. */
  readonly source: string;
  readonly tools: readonly ToolView[];
}
