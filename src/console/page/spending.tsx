import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { BudgetView, PaymentView, SpendingView, StoreName } from '../views.js';
import { Badge, Empty, Heading, Meter, Problem, Time, type Tone, useArmed } from './parts.js';
import { post, toError, useView } from './server.js';

const DAYS = 14;
const PAGE = 25;
const STATUSES: Readonly<Record<PaymentView['status'], [Tone, string]>> = {
  paid: ['good', 'Paid'],
  held: ['warn', 'Outcome unknown'],
  released: ['plain', 'Not paid'],
};
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** From the start of the first day to the end of today, in this browser's time zone. */
function listMidnights(): number[] {
  const now = new Date();
  return Array.from({ length: DAYS + 1 }, (_, index) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - DAYS + 1 + index).getTime(),
  );
}

export function Spending({ store }: { store: StoreName }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  const [settling, setSettling] = useState<PaymentView>();
  const midnights = listMidnights();
  const { view, error, reload } = useView<SpendingView>('spending', { store, limit, midnights: midnights.join() });
  const held = view?.payments.filter(({ status, isRunning }) => status === 'held' && !isRunning) ?? [];

  return (
    <>
      <Heading title="Spending">A cap holds for any 24 hours. Each is shown as it was at its latest payment.</Heading>
      <Problem error={view ? undefined : error} />
      {view?.payments.length === 0 && (
        <Empty icon="spending" title="No payments yet">
          <p>Each payment that an agent makes is listed here, with what is left of its cap.</p>
        </Empty>
      )}
      {held.map((payment) => (
        <div key={payment.id} class="card notice">
          <p>
            <strong>{`${payment.amount} ${payment.symbol} is held.`}</strong> It is not known whether{' '}
            <q>{payment.title}</q> was paid.
          </p>
          <button type="button" onClick={() => setSettling(payment)}>
            Settle
          </button>
        </div>
      ))}
      <div class="budgets">
        {view?.budgets.map((budget) => (
          <Budget key={budget.name} budget={budget} midnights={midnights} />
        ))}
      </div>
      {view && view.payments.length > 0 && <Payments payments={view.payments} />}
      {view?.hasMore && (
        <button type="button" class="more" onClick={() => setLimit(limit + 2 * PAGE)}>
          Show earlier payments
        </button>
      )}
      {settling && (
        <Settle
          store={store}
          payment={settling}
          onClose={() => {
            setSettling(undefined);
            reload();
          }}
        />
      )}
    </>
  );
}

function Budget({ budget, midnights }: { budget: BudgetView; midnights: readonly number[] }): JSX.Element {
  const { name, symbol, perDay, perPayment, spent, held, remaining, days } = budget;
  const top = Math.max(Number(perDay), ...days.map(Number)) || 1;
  const scale = (amount: string): string => `${(Number(amount) / top) * 100}%`;
  return (
    <section class="card budget">
      <h2>{name}</h2>
      <p>
        <span class="amount">{remaining}</span> of {perDay} {symbol} left
      </p>
      <Meter cap={perDay} shares={{ spent, held }} />
      <p class="legend hint">
        <span class="spent">{spent} spent in 24 hours</span>
        {Number(held) > 0 && <span class="held">{held} held</span>}
        {perPayment && <span>At most {perPayment} a payment</span>}
      </p>
      <div class="chart">
        <p class="cap" style={{ bottom: scale(perDay) }}>{`Cap: ${perDay} ${symbol}`}</p>
        <ol aria-label={`${name} by day`}>
          {days.map((amount, index) => {
            const label = `${day.format(midnights[index])}: ${amount} ${symbol}`;
            return (
              <li key={index} data-label={label}>
                <span class="column" style={{ height: scale(amount) }} />
                <span class="unseen">{label}</span>
              </li>
            );
          })}
        </ol>
      </div>
      <p class="row hint" aria-hidden="true">
        <span>{day.format(midnights[0])}</span>
        <span>Today</span>
      </p>
    </section>
  );
}

function Payments({ payments }: { payments: readonly PaymentView[] }): JSX.Element {
  return (
    <div class="card">
      <table>
        <caption class="unseen">Payments</caption>
        <thead>
          <tr>
            <th>When</th>
            <th>Payment</th>
            <th>Status</th>
            <th class="number">Amount</th>
          </tr>
        </thead>
        <tbody>
          {payments.map((payment) => {
            const [tone, status] = STATUSES[payment.status];
            return (
              <tr key={payment.id}>
                <td class="tight hint">
                  <Time at={payment.createdAt} />
                </td>
                <td class="main">
                  <details>
                    <summary>{payment.title}</summary>
                    <Terms payment={payment} />
                  </details>
                </td>
                <td class="tight">
                  <Badge tone={tone}>{payment.isRunning ? 'Under way' : status}</Badge>
                </td>
                <td class="tight number">{`${payment.amount} ${payment.symbol}`}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Terms({ payment: { summary, id, budget } }: { payment: PaymentView }): JSX.Element {
  return (
    <ul class="terms hint">
      {[...summary, `Payment ${id}, from ${budget}`].map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ul>
  );
}

function Settle({ store, payment, onClose }: { store: StoreName; payment: PaymentView; onClose(): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [error, setError] = useState<Error>();
  const isArmed = useArmed(true);
  useEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const settle = (change: 'paid' | 'unpaid'): Promise<void> =>
    post('settle', { store, id: payment.id, change }).then(close, (thrown) => setError(toError(thrown)));

  return (
    <dialog ref={dialog} class="card" aria-labelledby="settle" onClose={onClose}>
      <h2 id="settle">{`Was this payment of ${payment.amount} ${payment.symbol} made?`}</h2>
      <Terms payment={payment} />
      <p>
        Look in the wallet's history first, at about <Time at={payment.createdAt} />. If you record it as not paid when
        it was, the same request can pay a second time.
      </p>
      <Problem error={error} />
      <div class="buttons">
        <button type="button" class="quiet" onClick={close}>
          Cancel
        </button>
        <button type="button" disabled={!isArmed} onClick={() => settle('unpaid')}>
          It was not paid
        </button>
        <button type="button" class="primary" disabled={!isArmed} onClick={() => settle('paid')}>
          It was paid
        </button>
      </div>
    </dialog>
  );
}
