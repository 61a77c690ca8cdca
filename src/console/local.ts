/** The console on loopback, for the person at this machine. */
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ConfigError, getMessage } from '../common/errors.js';
import { lazy } from '../common/lazy.js';
import { runOpener } from '../common/opener.js';
import { readUserName } from '../common/user-name.js';
import { Access } from '../mcp/http/access.js';
import { APPROVAL_MINUTES } from '../policy/approval.js';
import type { Store } from '../store/store.js';
import type { ConsoleParts } from './api.js';
import { createConsoleHandler } from './handler.js';
import { LINK_LASTS_MS, SignInByLink } from './sign-in.js';
import { expectTab, hasOpenTab } from './tabs.js';

export interface Browser {
  /** The program that opens an address. Without one, the desktop's default browser does. */
  readonly opener?: string;
  /** Where the file that signs a person in may be kept. */
  readonly folder: string;
}

export interface LocalConsole {
  /** It signs nobody in. */
  readonly url: string;
  /** An address that signs its first visitor in. It must reach the person alone. */
  createLink(): string;
  /** Signs the person in, on the question with this id. Rejects when the opener fails. */
  open(browser: Browser, id?: string): Promise<void>;
  /** Until this is called, the console ends with whatever else the process does. */
  keepAlive(): void;
}

export async function listenLocally(parts: ConsoleParts, port = 0): Promise<LocalConsole> {
  const signIn = new SignInByLink({ name: `console:${readUserName()}` });
  const server = createServer(createConsoleHandler(parts, signIn, new Access({})));
  server.unref().on('connection', (socket) => socket.unref());
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new ConfigError(`The console cannot listen: ${getMessage(error)}. Choose another --port.`);
  });
  server.on('error', (error) => process.emitWarning(error));
  const bound = server.address();
  const url = `http://127.0.0.1:${typeof bound === 'object' && bound ? bound.port : port}/console`;
  // A browser sends no fragment, so the code is in no request line.
  const createLink = (id = '', onUsed?: () => void): string => `${url}#sign-in/${signIn.issueCode(onUsed)}/${id}`;

  /** Any user can read a program's arguments. So the opener gets a file that only this user can read, with the link. */
  async function open({ opener, folder }: Browser, id?: string): Promise<void> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const own = mkdtempSync(join(folder, 'sign-in-'));
    function remove(): void {
      process.off('exit', remove);
      rmSync(own, { recursive: true, force: true });
    }
    process.on('exit', remove);
    setTimeout(remove, LINK_LASTS_MS).unref();

    const file = join(own, 'specgate.html');
    const link = createLink(id, remove);
    const page = `<!doctype html><title>specgate</title><meta http-equiv="refresh" content="0;url=${link}">`;
    writeFileSync(file, `${page}<a href="${link}">Open the console</a>`, { mode: 0o600 });
    await runOpener(opener, pathToFileURL(file).href);
  }
  return { url, createLink, open, keepAlive: () => server.ref() };
}

/**
 * Gives a function that brings a question before the person, and says whether they may be looking. It opens a tab
 * only when none is open. After one, it opens no other until the person has encouraged the agent or time has passed.
 */
export function createTabOpener(parts: ConsoleParts, store: Store, browser: Browser): (id: string) => Promise<boolean> {
  let quietUntil = 0;
  function onEncouraged(): void {
    quietUntil = 0;
  }
  const listen = lazy(() => listenLocally({ ...parts, onEncouraged }));

  return async (id) => {
    const tab = await store.transact(async (transaction) => {
      if (await hasOpenTab(transaction)) return 'open';
      if (Date.now() < quietUntil) return 'closed';
      quietUntil = Date.now() + APPROVAL_MINUTES * 60_000;
      await expectTab(transaction);
      return 'wanted';
    });
    if (tab !== 'wanted') return tab === 'open';
    try {
      await (await listen()).open(browser, id);
      return true;
    } catch {
      await store.transact((transaction) => expectTab(transaction, 0));
      return false;
    }
  };
}
