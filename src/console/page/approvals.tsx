/** One question at a time, and the list of those that wait. The list may change; the question on show does not. */
import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ApprovalItem } from '../views.js';
import { Badge, Empty, Heading } from './parts.js';
import { Question } from './question.js';

interface Props {
  readonly all: readonly ApprovalItem[];
  /** The id in the address. */
  readonly wanted?: string;
  readonly isOffline: boolean;
}

/** A question that comes after the last one was closed takes its place unasked, but not sooner than this. */
const OUTCOME_STAYS_MS = 3000;

export function Approvals({ all, wanted, isOffline }: Props): JSX.Element {
  const waiting = all.filter(({ status }) => status === 'waiting');
  const refused = all.filter(({ status }) => status === 'refused');
  const current = all.find(({ id }) => id === wanted);
  // A question leaves the list when it is used or expires, and stays on show to say so.
  const last = useRef(current);
  if (current || last.current?.id !== wanted) last.current = current;
  const shown = last.current;
  const isOpen = current?.status === 'waiting';
  const next = waiting.find(({ id }) => id !== wanted);

  // Those that waited beside this one are left to the person's own pace. One list can both close it and bring the next.
  const beside = useRef({ wanted, waiting });
  if (isOpen || beside.current.wanted !== wanted) beside.current = { wanted, waiting };
  const closing = useMemo(() => ({ at: Date.now(), waiting: beside.current.waiting }), [wanted, isOpen]);
  const arrived = isOpen ? undefined : waiting.find(({ id }) => !closing.waiting.some((known) => known.id === id));
  const successor = shown ? arrived : next;
  useEffect(() => {
    if (!successor) return;
    const delay = shown ? closing.at + OUTCOME_STAYS_MS - Date.now() : 0;
    const timer = setTimeout(() => location.replace(`#approvals/${successor.id}`), delay);
    return () => clearTimeout(timer);
  }, [successor?.id, shown === undefined]);

  return (
    <>
      <Heading title="Approvals">Nothing here is sent until you say so. A yes covers one call, once.</Heading>
      {shown ? (
        <div class="split">
          <Question key={shown.id} item={shown} isListed={Boolean(current)} nextId={next?.id} isOffline={isOffline} />
          <Queue waiting={waiting} shownId={shown.id} />
        </div>
      ) : (
        !next && (
          <Empty icon="approvals" title={wanted ? 'That question no longer waits' : 'Nothing waits for you'}>
            <p>When an agent wants to pay, delete or do something else that needs your yes, it appears here at once.</p>
            <NotifyButton />
          </Empty>
        )
      )}
      {refused.length > 0 && (
        <details class="queue refused">
          <summary>Refused lately ({refused.length})</summary>
          <List items={refused} shownId={shown?.id} />
        </details>
      )}
    </>
  );
}

function Queue({ waiting, shownId }: { waiting: readonly ApprovalItem[]; shownId: string }): JSX.Element {
  return (
    <section class="queue" aria-labelledby="queue">
      <h2 id="queue">{waiting.length > 0 ? `Waiting (${waiting.length})` : 'Nothing else waits'}</h2>
      <List items={waiting} shownId={shownId} />
      <p class="hint">New questions arrive in this tab.</p>
      <NotifyButton />
    </section>
  );
}

function List({ items, shownId }: { items: readonly ApprovalItem[]; shownId?: string }): JSX.Element {
  return (
    <ul>
      {items.map(({ id, tool, headline, cost, store }) => (
        <li key={id}>
          <a href={`#approvals/${id}`} aria-current={id === shownId || undefined} onClick={() => scrollTo(0, 0)}>
            <span class="row">
              <code>{tool}</code>
              {cost && <strong>{`${cost.amount} ${cost.symbol}`}</strong>}
            </span>
            <span class="headline">{headline}</span>
            {store === 'sandbox' && <Badge tone="rehearsal">Rehearsal</Badge>}
          </a>
        </li>
      ))}
    </ul>
  );
}

function NotifyButton(): JSX.Element | null {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  if (permission !== 'default') return null;
  return (
    <button type="button" onClick={() => Notification.requestPermission().then(setPermission)}>
      Notify me of new questions
    </button>
  );
}
