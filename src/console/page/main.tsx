/** The console's page: signing in, and the frame around the four pages. */
import { type JSX, render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ApprovalItem, SessionView, StoreName } from '../views.js';
import { Activity } from './activity.js';
import { Approvals } from './approvals.js';
import { Choice, Empty, Icon, Problem } from './parts.js';
import {
  get,
  leaveForIssuer,
  Refused,
  returnFromIssuer,
  signIn,
  signOut,
  signsInByIssuer,
  signsInByLink,
  toError,
  useApprovals,
} from './server.js';
import { Spending } from './spending.js';
import { Tools } from './tools.js';

const PAGES = [
  ['approvals', 'Approvals'],
  ['spending', 'Spending'],
  ['activity', 'Activity'],
  ['tools', 'Tools'],
] as const;

const STORES = [
  ['live', 'Real calls'],
  ['sandbox', 'Rehearsals'],
] as const;

const readAddress = (): string[] => location.hash.slice(1).split('/');
const isSignedOut = (error?: Error): boolean => error instanceof Refused && error.status === 401;

function useAddress(): string[] {
  const [address, setAddress] = useState(readAddress);
  useEffect(() => {
    const follow = (): void => (readAddress()[0] === 'sign-in' ? location.reload() : setAddress(readAddress()));
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address;
}

/** No second tab opens for a new question, so a hidden one must make itself known. */
function useNotifications(waiting: readonly ApprovalItem[]): void {
  const known = useRef(new Set<string>());
  useEffect(() => {
    const fresh = waiting.find(({ id }) => !known.current.has(id));
    known.current = new Set(waiting.map(({ id }) => id));
    if (!fresh || document.hasFocus() || globalThis.Notification?.permission !== 'granted') return;
    const notification = new Notification('A call waits for your approval', { body: fresh.tool, tag: 'specgate' });
    notification.onclick = () => {
      location.hash = `approvals/${fresh.id}`;
      focus();
    };
  }, [waiting]);
}

function Console({ session }: { session: SessionView }): JSX.Element {
  const [wanted, id] = useAddress();
  const [page, title] = PAGES.find(([name]) => name === wanted) ?? PAGES[0];
  const [store, setStore] = useState<StoreName>(session.stores[0] ?? 'live');
  const { view, error } = useApprovals();
  const waiting = view?.approvals.filter(({ status }) => status === 'waiting') ?? [];
  const showsStore = page === 'spending' || page === 'activity';
  const hasChoice = session.stores.length > 1;
  useNotifications(waiting);
  useEffect(() => {
    document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ''}${title} · specgate`;
  }, [waiting.length, title]);

  if (isSignedOut(error)) return <SignedOut problem={new Error('Your session has ended.')} />;
  return (
    <>
      <header class="top">
        <div class="bar">
          <Brand />
          <nav aria-label="Pages">
            {PAGES.map(([name, label]) => (
              <a key={name} href={`#${name}`} aria-current={name === page ? 'page' : undefined}>
                <Icon name={name} />
                {label}
                {name === 'approvals' && waiting.length > 0 && <span class="count">{waiting.length}</span>}
              </a>
            ))}
          </nav>
          <div class="who">
            <span class={error ? 'state off' : 'state'}>{error ? 'Offline' : 'Connected'}</span>
            {!signsInByLink && (
              <button type="button" class="quiet" onClick={signOut}>
                Sign out
              </button>
            )}
          </div>
        </div>
        {store === 'sandbox' && (showsStore || !hasChoice) && (
          <p class="ribbon">
            <strong>Rehearsal.</strong> The data is made up, and nothing real is sent or paid.
          </p>
        )}
      </header>
      <main>
        <p class="unseen" role="status">
          {view && `${waiting.length} waiting for approval`}
        </p>
        {showsStore && hasChoice && (
          <div class="store">
            <Choice<StoreName> label="Show" value={store} options={STORES} onChange={setStore} />
          </div>
        )}
        {page === 'approvals' && view && <Approvals all={view.approvals} wanted={id} isOffline={Boolean(error)} />}
        {page === 'spending' && <Spending key={store} store={store} />}
        {page === 'activity' && <Activity key={store} store={store} />}
        {page === 'tools' && <Tools />}
        {error && <Offline error={error} />}
      </main>
    </>
  );
}

/** It floats, so that it moves no button. */
function Offline({ error }: { error: Error }): JSX.Element {
  return (
    <div class="offline" role="alert">
      <Icon name="warning" />
      {error instanceof Refused ? (
        <p>{error.message}</p>
      ) : (
        <p>
          <strong>The server is gone.</strong> What you see may be out of date.{' '}
          {signsInByLink ? 'Close this tab: a new one opens when a call needs you.' : 'This page keeps trying.'}
        </p>
      )}
    </div>
  );
}

function Brand(): JSX.Element {
  return (
    <span class="brand">
      <Icon name="gate" />
      specgate
    </span>
  );
}

function SignedOut({ problem }: { problem?: Error }): JSX.Element {
  const [error, setError] = useState(problem);
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    signIn(String(new FormData(event.currentTarget).get('token')).trim()).then(
      () => location.reload(),
      (thrown) => setError(toError(thrown)),
    );
  }
  return (
    <main class="door">
      <h1>
        <Brand />
      </h1>
      <Empty icon="approvals" title={signsInByLink ? 'You are not signed in' : 'Sign in to the console'}>
        {signsInByLink ? (
          <p>
            To open the console, run <code>specgate console</code> in your terminal.
          </p>
        ) : signsInByIssuer ? (
          <>
            <p>Only the people whom the policy names as approvers can sign in.</p>
            <button
              type="button"
              class="primary"
              onClick={() => leaveForIssuer().catch((thrown) => setError(toError(thrown)))}
            >
              Sign in
            </button>
          </>
        ) : (
          <form onSubmit={submit}>
            <p>
              Enter the value of <code>SPECGATE_CONSOLE_TOKEN</code>. Never give it to an agent.
            </p>
            <label class="field">
              Console token
              <input name="token" type="password" autocomplete="current-password" required />
            </label>
            <button type="submit" class="primary">
              Sign in
            </button>
          </form>
        )}
        <Problem error={error} />
      </Empty>
    </main>
  );
}

async function start(): Promise<JSX.Element> {
  const [first, code = '', id] = readAddress();
  let problem: Error | undefined;
  if (first === 'sign-in') {
    history.replaceState(null, '', id ? `#approvals/${id}` : '#approvals');
    problem = await signIn(code).then(() => undefined, toError);
  } else if (signsInByIssuer) problem = await returnFromIssuer().then(() => undefined, toError);
  try {
    return <Console session={await get<SessionView>('session')} />;
  } catch (error) {
    return <SignedOut problem={isSignedOut(toError(error)) ? problem : toError(error)} />;
  }
}

render(await start(), document.body);
