/** The page's way to its server. */
import { useEffect, useState } from 'preact/hooks';
import type { ApprovalsView } from '../views.js';

type Query = Readonly<Record<string, string | number | undefined>>;

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const signsInByLink = document.documentElement.dataset.signIn === 'link';
export const signsInByIssuer = document.documentElement.dataset.signIn === 'issuer';
/** A token's session outlives its server, and another program may get the port. So it ends with the tab. */
const storage = signsInByLink ? localStorage : sessionStorage;
const KEY = 'specgate-session';
const PENDING_KEY = 'specgate-sign-in';
const RETRY_MS = 1500;
const REFRESH_MS = 4000;

async function ask<View>(path: string, init: RequestInit): Promise<View> {
  const headers = { authorization: `Bearer ${storage.getItem(KEY) ?? ''}`, 'content-type': 'application/json' };
  const response = await fetch(new URL(`api/${path}`, import.meta.url), { ...init, headers }).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (response.ok) return response.json();
  const failure: { error?: { message?: string } } = await response.json().catch(() => ({}));
  throw new Refused(response.status, failure.error?.message ?? `The server answered ${response.status}.`);
}

export function get<View>(path: string, query: Query = {}, signal?: AbortSignal): Promise<View> {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return ask(`${path}?${new URLSearchParams(given)}`, { signal });
}

export function post<View>(path: string, body: object): Promise<View> {
  return ask(path, { method: 'POST', body: JSON.stringify(body) });
}

export async function signIn(proof: string): Promise<void> {
  storage.setItem(KEY, (await post<{ key: string }>('session', { proof })).key);
}

/** The verifier stays in this tab, so that no other can end the sign-in. The page that was asked for waits with it. */
export async function leaveForIssuer(): Promise<void> {
  const verifier = [...crypto.getRandomValues(new Uint8Array(32))]
    .map((byte) => byte.toString(16).padStart(2, '0'))
    .join('');
  storage.setItem(PENDING_KEY, verifier + location.hash);
  location.assign((await post<{ url: string }>('sign-in', { verifier })).url);
}

export async function returnFromIssuer(): Promise<void> {
  const [verifier, page = ''] = storage.getItem(PENDING_KEY)?.split('#') ?? [];
  const { search } = location;
  if (!verifier || !search) return;
  storage.removeItem(PENDING_KEY);
  history.replaceState(null, '', `${location.pathname}#${page}`);
  await signIn(verifier + search);
}

export function signOut(): void {
  storage.removeItem(KEY);
  location.reload();
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

export interface Loaded<View> {
  readonly view?: View;
  readonly error?: Error;
}

/** Loads a view, and unless it `isFixed` keeps it fresh while the tab can be seen. The last one stays meanwhile. */
export function useView<View>(path: string, query: Query = {}, isFixed = false): Loaded<View> & { reload(): void } {
  const [loaded, setLoaded] = useState<Loaded<View>>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((count) => count + 1);

  useEffect(() => {
    const left = new AbortController();
    get<View>(path, query, left.signal).then(
      (view) => left.signal.aborted || setLoaded({ view }),
      (error) => left.signal.aborted || setLoaded(({ view }) => ({ view, error: toError(error) })),
    );
    return () => left.abort();
  }, [path, JSON.stringify(query), round]);

  useEffect(() => {
    if (!loaded.error && (isFixed || !loaded.view)) return;
    const timer = setInterval(() => document.hidden || reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [loaded, isFixed]);
  return { ...loaded, reload };
}

/** The list of questions, as it changes. To listen also tells every server that a tab is open. */
export function useApprovals(): Loaded<ApprovalsView> {
  const [loaded, setLoaded] = useState<Loaded<ApprovalsView>>({});
  useEffect(() => {
    const left = new AbortController();
    const tab = crypto.getRandomValues(new BigUint64Array(2)).join('');
    async function listen(): Promise<void> {
      let after: string | undefined;
      while (!left.signal.aborted) {
        try {
          const view = await get<ApprovalsView>('approvals', { tab, after }, left.signal);
          after = view.version;
          const lead = Date.now() - view.now;
          const approvals = view.approvals.map((item) => ({ ...item, expiresAt: item.expiresAt + lead }));
          setLoaded({ view: { ...view, approvals } });
        } catch (error) {
          after = undefined;
          setLoaded(({ view }) => ({ view, error: toError(error) }));
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    }
    void listen();
    return () => left.abort();
  }, []);
  return loaded;
}
