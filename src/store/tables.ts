/**
 * The rows of each table. Both engines agree only on text, numbers and null: an amount is text in base units, a time
 * is milliseconds since 1970, and a flag is 0 or 1. In SQL the names are in snake case.
 */
export interface Tables {
  store: StoreRow;
  moves: MoveRow;
  payments: PaymentRow;
  requests: RequestRow;
  charges: ChargeRow;
  carried: CarriedRow;
  tokens: TokenRow;
  approvals: ApprovalRow;
  callMarks: CallMarkRow;
  limitUses: LimitUseRow;
  activity: ActivityRow;
  consoleTabs: ConsoleTabRow;
  budgets: BudgetRow;
}

/** The one row that describes the store itself. */
export interface StoreRow {
  format: number;
  /** Where this store was moved, and the id of that move. It is then never used again. */
  movedTo: string | null;
  moveId: string | null;
}

/** An embedded store that was moved into this one. */
export interface MoveRow {
  id: string;
}

export interface PaymentRow {
  id: string;
  request: string;
  budget: string;
  status: 'held' | 'paid' | 'released';
  amount: string;
  createdAt: number;
  attempts: number;
  /** The lease of the attempt that has not reported back. */
  renewedAt: number | null;
  runsUntil: number | null;
  settledAt: number | null;
  /** JSON: `currency`, `summary`, `details` and `order`. */
  terms: string;
  /** JSON. */
  result: string | null;
}

/** The latest payment for a request, unless the operator has allowed a repeat. */
export interface RequestRow {
  request: string;
  paymentId: string;
}

/** What a budget paid at one time. */
export interface ChargeRow {
  budget: string;
  at: number;
  amount: string;
  /** All that the budget had paid by then, so that a day's total is one subtraction. */
  total: string;
  /** When this charge was first seen to lie in the future. */
  noticedAt: number | null;
}

/** How much of another program's total has been charged already. */
export interface CarriedRow {
  budget: string;
  period: string;
  total: string;
}

export interface TokenRow {
  /** The token itself is not stored. */
  digest: string;
  caller: string;
  action: string;
  call: string;
  issuedAt: number;
  expiresAt: number;
  /** Whether its write has been called, and waits for approval. */
  presented: 0 | 1;
  bytes: number;
  /** JSON. */
  payload: string;
}

export interface ApprovalRow {
  call: string;
  id: string;
  expiresAt: number;
  status: 'waiting' | 'granted' | 'refused';
  tool: string;
  caller: string;
  /** The same for calls that would do the same thing. */
  subject: string;
  /** Whether the client has been asked, and did not say yes. */
  declined: 0 | 1;
  answeredBy: string | null;
  /** What the person who refused told the agent. */
  note: string | null;
  /** JSON, as is `details`: the question in parts. One from format 1 has neither. */
  outline: string | null;
  details: string | null;
  text: string;
}

/** A tab of the console that is open, or is being opened. */
export interface ConsoleTabRow {
  id: string;
  expiresAt: number;
}

/** The caps under which a budget last paid. They are shown, and never enforced from here. */
export interface BudgetRow {
  name: string;
  symbol: string;
  decimals: number;
  perDay: string;
  perPayment: string | null;
}

/** That a caller has lately called a tool which a rule's `after` names. */
export interface CallMarkRow {
  key: string;
  expiresAt: number;
}

/** One call, counted against one limit of one caller. */
export interface LimitUseRow {
  id: string;
  key: string;
  expiresAt: number;
}

export interface ActivityRow {
  /** The call's. */
  id: string;
  time: number;
  tool: string;
  caller: string;
  outcome: string;
  /** JSON: the audit event. */
  event: string;
}
