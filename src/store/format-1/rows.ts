/** Turns the entries of format 1, whose keys are arrays that begin with a table's name, into rows. */
import * as z from 'zod';
import type { ApprovalRow, CarriedRow, ChargeRow, PaymentRow, RequestRow, TokenRow } from '../tables.js';

const amount = z.union([z.string(), z.number()]).transform((value) => BigInt(value));
const entry = z.object({ key: z.array(z.coerce.string()), value: z.unknown() });
const runningTotal = z.object({ at: z.number(), total: amount });
const token = z.object({ action: z.string(), call: z.string(), expiresAt: z.number(), payload: z.unknown() });
const approval = z.object({
  id: z.string(),
  call: z.string(),
  text: z.string(),
  expiresAt: z.number(),
  granted: z.boolean().optional(),
});
/** Its other fields are the terms. */
const payment = z.looseObject({
  id: z.string(),
  request: z.string(),
  budget: z.string(),
  status: z.enum(['held', 'paid', 'released']),
  amount,
  createdAt: z.number(),
  attempts: z.number(),
  running: z.object({ until: z.number() }).optional(),
  settledAt: z.number().optional(),
  result: z.unknown().optional(),
});

/** What format 1 said a budget had paid by a time, and what its payments of that time come to. */
interface Moment {
  total: bigint;
  paid: bigint;
}

export class Format1Rows {
  readonly payments: PaymentRow[] = [];
  readonly requests: RequestRow[] = [];
  readonly carried: CarriedRow[] = [];
  readonly tokens: TokenRow[] = [];
  readonly approvals: ApprovalRow[] = [];
  private readonly moments = new Map<string, Map<number, Moment>>();
  private readonly namedIds = new Set<string>();
  private heldTotal = 0n;

  constructor(private readonly now: number) {}

  add(line: unknown): void {
    const { key, value } = entry.parse(line);
    const [table, name = '', period = ''] = key;
    switch (table) {
      case 'payments':
        this.addPayment(payment.parse(value));
        break;
      case 'requests':
        this.requests.push({ request: name, paymentId: z.string().parse(value) });
        break;
      case 'paid': {
        const { at, total } = runningTotal.parse(value);
        this.findMoment(name, at).total = total;
        break;
      }
      case 'carried':
        this.carried.push({ budget: name, period, total: String(amount.parse(value)) });
        break;
      case 'tokens':
        this.addToken(name, token.parse(value));
        break;
      case 'approvals': {
        const { granted, ...rest } = approval.parse(value);
        this.approvals.push({
          ...rest,
          status: granted === undefined ? 'waiting' : granted ? 'granted' : 'refused',
          // Format 1 knew one caller, and took answers from a terminal alone.
          caller: 'local',
          answeredBy: granted === undefined ? null : 'terminal',
          tool: /^An agent wants to call (\S+)/.exec(rest.text)?.[1] ?? '',
          subject: rest.call,
          declined: 0,
          note: null,
          outline: null,
          details: null,
        });
        break;
      }
      case 'held':
        this.heldTotal += amount.parse(value);
        break;
      case 'history':
      case 'unresolved':
        this.namedIds.add(z.string().parse(value));
        break;
      case 'meta':
      case 'token-expiries':
        break;
      default:
        throw new Error(`There is no table ${table}.`);
    }
  }

  /** Format 1 kept its indexes and totals apart from the payments, so they show whether one is lost. */
  refuseInconsistent(): void {
    const held = this.payments.reduce((sum, row) => (row.status === 'held' ? sum + BigInt(row.amount) : sum), 0n);
    const isListed =
      this.payments.length === this.namedIds.size && this.payments.every(({ id }) => this.namedIds.has(id));
    if (held !== this.heldTotal || !isListed) throw new Error('state.mdb cannot be migrated (its totals disagree)');
  }

  /**
   * Each payment is charged at its own time, which format 1 moved forward after a clock had run fast. Whatever its
   * totals hold beyond the payments was carried over from another program, and keeps its time.
   */
  listCharges(): ChargeRow[] {
    return [...this.moments].flatMap(([budget, moments]) => {
      let total = 0n;
      return [...moments]
        .sort(([one], [other]) => one - other)
        .map(([at, moment]) => {
          const carried = moment.total - total - moment.paid;
          const added = moment.paid + (carried > 0n ? carried : 0n);
          total += added;
          return { budget, at, amount: String(added), total: String(total), noticedAt: null };
        });
    });
  }

  private addPayment(parsed: z.output<typeof payment>): void {
    const { id, request, budget, status, amount, createdAt, attempts, running, settledAt, result, ...terms } = parsed;
    if (status === 'paid') this.findMoment(budget, settledAt ?? createdAt).paid += amount;
    this.payments.push({
      id,
      request,
      budget,
      status,
      amount: String(amount),
      createdAt,
      attempts,
      // The fence keeps an attempt in flight from reporting back, so nobody will renew its lease.
      renewedAt: running ? createdAt : null,
      runsUntil: running?.until ?? null,
      settledAt: settledAt ?? null,
      terms: JSON.stringify(terms),
      result: result === undefined ? null : JSON.stringify(result),
    });
  }

  private addToken(digest: string, { payload: value, ...rest }: z.output<typeof token>): void {
    const payload = JSON.stringify(value);
    this.tokens.push({
      ...rest,
      digest,
      caller: 'local',
      issuedAt: this.now,
      presented: 0,
      bytes: Buffer.byteLength(payload),
      payload,
    });
  }

  private findMoment(budget: string, at: number): Moment {
    const moments = this.moments.get(budget) ?? new Map<number, Moment>();
    const moment = moments.get(at) ?? { total: 0n, paid: 0n };
    this.moments.set(budget, moments.set(at, moment));
    return moment;
  }
}
