/** A question in full, and the buttons that answer it and no other. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ApprovalItem, CostView, QuestionView } from '../views.js';
import { Badge, EffectBadge, Icon, type IconName, Meter, Problem, type Tone, useArmed, useNow } from './parts.js';
import { post, toError, useView } from './server.js';

interface Props {
  readonly item: ApprovalItem;
  /** False once it has been used or has expired. */
  readonly isListed: boolean;
  readonly nextId?: string;
  readonly isOffline: boolean;
}

type Outcome = readonly [tone: Tone, icon: IconName, title: string, text: string];

const DIFF_LINES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'place', '\\': 'place' };

export function Question({ item, isListed, nextId, isOffline }: Props): JSX.Element {
  const { id, store, tool } = item;
  const { view, error } = useView<QuestionView>('question', { store, id }, true);
  const [answer, setAnswer] = useState<'granted' | 'refused'>();
  const cost = useRef(item.cost);
  cost.current = item.cost ?? cost.current;
  // Our own answer stands until the list has caught up. A question that is reopened gets its buttons back.
  useEffect(() => {
    if (item.status === 'waiting') setAnswer(undefined);
  }, [item.status]);
  const status = item.status === 'waiting' ? (answer ?? item.status) : item.status;
  // One that has left the list keeps the time that it had left then, or a used yes would later read as expired.
  const [now, leftAt] = [useNow(), useMemo(() => (isListed ? undefined : Date.now()), [isListed])];
  const msLeft = item.expiresAt - (leftAt ?? now);
  const outcome = describeOutcome(status, isListed, msLeft);

  return (
    <article class="card question" aria-labelledby="question">
      <header>
        <div class="row">
          <span class="badges">
            {view && <EffectBadge effect={view.effect} />}
            {store === 'sandbox' && <Badge tone="rehearsal">Rehearsal</Badge>}
          </span>
          {!outcome && (
            <span class="hint countdown">
              <Icon name="clock" />
              {msLeft > 60_000 ? `${Math.round(msLeft / 60_000)} min` : `${Math.ceil(msLeft / 1000)} s`} left
            </span>
          )}
        </div>
        <h2 id="question">
          An agent wants to call <code>{tool}</code>
        </h2>
        {view && <Facts view={view} id={id} />}
      </header>
      {view ? <Details view={view} cost={cost.current} /> : <Problem error={error} />}
      {outcome ? (
        <Closed outcome={outcome} nextId={nextId} takesFocus={answer !== undefined}>
          {item.status === 'refused' && isListed && <Reopen item={item} isReady={!isOffline} />}
        </Closed>
      ) : (
        <Answer item={item} isReady={view !== undefined && !isOffline} onAnswered={setAnswer} />
      )}
    </article>
  );
}

function describeOutcome(status: ApprovalItem['status'], isListed: boolean, msLeft: number): Outcome | undefined {
  if (status === 'refused') return ['bad', 'cross', 'Refused', 'Nothing was sent.'];
  if (msLeft < 1000) return ['plain', 'clock', 'Expired', 'The agent has to ask again.'];
  if (status === 'granted') {
    const text = isListed ? 'If the agent has stopped, tell it to repeat the call.' : 'The agent has your answer.';
    return ['good', 'check', 'Approved', text];
  }
  return isListed ? undefined : ['plain', 'clock', 'No longer waiting', 'It was answered elsewhere, or has expired.'];
}

function Facts({ view, id }: { view: QuestionView; id: string }): JSX.Element {
  const asker = [view.client ?? 'An agent', view.caller && `for ${view.caller}`].filter(Boolean).join(' ');
  const facts = { 'Asked by': asker, 'Goes to': view.target, 'Asked because': view.rule, Question: id };
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Details({ view, cost }: { view: QuestionView; cost?: CostView }): JSX.Element {
  const { lines, edits, omitted = [], request } = view;
  const [lead, ...rest] = lines;
  return (
    <div class="details">
      {lead && (
        <section>
          <h3>What will happen</h3>
          <p class="lead">{lead}</p>
        </section>
      )}
      {cost && <Cost {...cost} />}
      {rest.length > 0 && (
        <ul class="lines">
          {rest.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ul>
      )}
      {edits.map((edit, index) => (
        <section key={index}>
          <h3>
            Changes to <code>{edit.name}</code>
          </h3>
          <pre class="diff">
            {edit.lines.map((line, index) => (
              <span key={index} class={DIFF_LINES[line.charAt(0)]}>
                {line}
              </span>
            ))}
          </pre>
        </section>
      ))}
      {edits.length > 0 && omitted.length > 0 && (
        <p class="omitted">
          The request also sets or drops <code>{omitted.join(', ')}</code>, which only the exact request shows.
        </p>
      )}
      <section>
        <h3>The exact request</h3>
        <ExactRequest text={request} />
      </section>
    </div>
  );
}

/** A value's own lines come behind a bar. They are set in one block, so that no wrapped line can pass for a field. */
function ExactRequest({ text }: { text: string }): JSX.Element {
  const parts: { indent: number; isQuoted: boolean; lines: string[] }[] = [];
  for (const line of text.split('\n')) {
    const [lead = '', spaces = '', bar] = /^( *)(│ )?/.exec(line) ?? [];
    const last = parts.at(-1);
    if (bar && last?.isQuoted) last.lines.push(line.slice(lead.length));
    else parts.push({ indent: spaces.length, isQuoted: Boolean(bar), lines: [line.slice(lead.length)] });
  }
  return (
    <pre class="request">
      {parts.map(({ indent, isQuoted, lines }, index) => (
        <span key={index} class={isQuoted ? 'quoted' : undefined} style={{ marginLeft: `min(${indent}ch, 60%)` }}>
          {`${lines.join('\n')}\n`}
        </span>
      ))}
    </pre>
  );
}

function Cost({ amount, symbol, budget, perDay, used, left }: CostView): JSX.Element {
  return (
    <section class="cost">
      <h3 class="unseen">The amount</h3>
      <div class="row">
        <p class="amount">
          {amount} <small>{symbol}</small>
        </p>
        <p>
          {left === undefined ? (
            <Badge tone="bad">Over the cap, so it will not be paid</Badge>
          ) : (
            <>
              Leaves <strong>{left}</strong> of {perDay} {symbol}
            </>
          )}
        </p>
      </div>
      <Meter cap={perDay} shares={{ used, spent: amount }} />
      <p class="hint">
        {budget}: {used} {symbol} spent or held in the last 24 hours
      </p>
    </section>
  );
}

interface AnswerProps {
  readonly item: ApprovalItem;
  readonly isReady: boolean;
  onAnswered(status: 'granted' | 'refused'): void;
}

function Answer({ item: { id, store }, isReady, onAnswered }: AnswerProps): JSX.Element {
  const [note, setNote] = useState('');
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<Error>();
  const isDisabled = !useArmed(isReady) || isSending;

  async function send(granted: boolean): Promise<void> {
    setSending(true);
    await post('answer', { store, id, granted, note: granted ? undefined : note }).then(
      () => onAnswered(granted ? 'granted' : 'refused'),
      (thrown) => setError(toError(thrown)),
    );
    setSending(false);
  }
  return (
    <footer class="answer">
      <Problem error={error} />
      <input
        aria-label="A note for the agent, if you refuse"
        placeholder="If you refuse, you can say why"
        maxLength={1000}
        value={note}
        onInput={({ currentTarget }) => setNote(currentTarget.value)}
      />
      <button type="button" class="danger" disabled={isDisabled} onClick={() => send(false)}>
        Refuse
      </button>
      {/* Whoever has written a note means to refuse, or believes that a yes can carry conditions. */}
      <button type="button" class="primary" disabled={isDisabled || note.trim() !== ''} onClick={() => send(true)}>
        Approve once
      </button>
    </footer>
  );
}

function Reopen({ item: { id, store }, isReady }: Omit<AnswerProps, 'onAnswered'>): JSX.Element {
  const [error, setError] = useState<Error>();
  const isArmed = useArmed(isReady);
  const reopen = (): Promise<unknown> => post('reopen', { store, id }).catch((thrown) => setError(toError(thrown)));
  return (
    <>
      <Problem error={error} />
      <button type="button" disabled={!isArmed} onClick={reopen}>
        Reopen
      </button>
    </>
  );
}

function Closed(props: {
  outcome: Outcome;
  nextId?: string;
  takesFocus: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const [tone, icon, title, text] = props.outcome;
  const footer = useRef<HTMLElement>(null);
  useEffect(() => {
    if (props.takesFocus) footer.current?.focus({ preventScroll: true });
  }, [props.takesFocus]);
  return (
    <footer class={`answer outcome ${tone}`} ref={footer} tabIndex={-1}>
      <Icon name={icon} />
      <p role="status">
        <strong>{title}.</strong> {text}
      </p>
      {props.children}
      {props.nextId && (
        <a class="button" href={`#approvals/${props.nextId}`} onClick={() => scrollTo(0, 0)}>
          Next question
        </a>
      )}
    </footer>
  );
}
