/** Ties the console to an app. The console's own code loads only when a question needs it, or somebody visits. */
import { type AuthOptions, getResourceUrl } from '../auth/settings.js';
import { ConfigError } from '../common/errors.js';
import { lazy } from '../common/lazy.js';
import type { ConsoleParts } from '../console/api.js';
import type { Browser } from '../console/local.js';
import type { SignIn } from '../console/sign-in.js';
import { type HttpOptions, httpSettings } from '../mcp/http-settings.js';
import { policySettings } from '../policy/settings.js';
import { generalSettings } from '../settings/general.js';
import type { Settings } from '../settings/setting.js';
import type { App } from './app.js';
import { type Config, readStoreOptions } from './config.js';
import { readHttpOptions } from './http-options.js';

const REPEAT = 'then repeat this exact call';

function gatherParts({ services, config }: App): ConsoleParts {
  const name = config.settings.get(generalSettings.sandbox) ? 'sandbox' : 'live';
  const policySource = 'What the server behind this console does with each tool.';
  return { services, stores: new Map([[name, services.store]]), policySource };
}

/** Nothing where there is no desktop and no `BROWSER`, or the operator wants none opened. */
export function findBrowser({ settings, env }: Config): Browser | undefined {
  const opener = env.BROWSER?.trim() || undefined;
  if (settings.get(policySettings.browser) === false || opener?.toLowerCase() === 'none') return undefined;
  const isAlwaysGraphical = process.platform === 'darwin' || process.platform === 'win32';
  const hasDesktop = isAlwaysGraphical ? !env.SSH_CONNECTION : env.DISPLAY || env.WAYLAND_DISPLAY;
  return opener || hasDesktop ? { opener, folder: readStoreOptions(settings).stateDir } : undefined;
}

/** From now on, a question that the client does not answer opens the user's browser. */
export function askInBrowser(app: App): void {
  const browser = findBrowser(app.config);
  if (!browser) return;
  const { store, approvals } = app.services;
  const load = lazy(async () =>
    (await import('../console/local.js')).createTabOpener(gatherParts(app), store, browser),
  );
  approvals.page = {
    show: async (id) => (await load())(id),
    advise: (isShown) =>
      isShown ? `Ask the user to answer it in the specgate tab of their browser, ${REPEAT}.` : undefined,
  };
}

/** How people sign in at the console of an HTTP server. Nothing where it has none. */
function chooseSignIn(options: HttpOptions, settings: Settings): (() => Promise<SignIn>) | undefined {
  const { auth, clientSecret, consoleToken, token } = options;
  if (consoleToken !== undefined) {
    const origin = settings.describeOrigin(httpSettings.consoleToken);
    if (auth) throw new ConfigError(`${origin} would let in people whom "auth" does not name as approvers. Unset it.`);
    if (consoleToken === token)
      throw new ConfigError(`${origin} is also the agent's token, so it could approve its own calls. Choose another.`);
    return async () => (await import('../console/sign-in.js')).signInByToken(consoleToken);
  }
  if (!auth?.approvers || auth.clientId === undefined) return undefined;
  if (clientSecret === undefined) {
    const origin = settings.describeOrigin(httpSettings.auth, ['approvers']);
    throw new ConfigError(`${origin}: approvers sign in at the console, which needs SPECGATE_CLIENT_SECRET.`);
  }
  const { approvers, clientId } = auth;
  const signIn = { ...auth, approvers, clientId, clientSecret, address: locateConsole(auth, options) };
  return async () => new (await import('../console/issuer-sign-in.js')).SignInByIssuer(signIn);
}

function locateConsole(auth: AuthOptions, { consoleUrl }: HttpOptions): string {
  return consoleUrl ?? new URL('console', getResourceUrl(auth).replace(/\/$/, '')).href;
}

/** The options of an HTTP server. Where people can sign in, it serves the console, and calls wait while a tab is open. */
export function mountConsole(app: App): HttpOptions {
  const options = readHttpOptions(app.config.settings);
  const loadSignIn = chooseSignIn(options, app.config.settings);
  if (!loadSignIn) return options;

  const { auth } = options;
  const consoleUrl = auth ? locateConsole(auth, options) : options.consoleUrl;
  const { store, approvals } = app.services;
  const load = lazy(async () =>
    (await import('../console/handler.js')).createHttpConsole(gatherParts(app), options, await loadSignIn()),
  );
  let address = consoleUrl ?? '/console on this server';
  approvals.page = {
    show: async () => store.transact((await import('../console/tabs.js')).hasOpenTab),
    advise: () =>
      `Ask the user to ${auth ? 'have an approver ' : ''}answer it at ${address} in their browser, ${REPEAT}.`,
    locate: (id) => (id === undefined ? address : `${address}#approvals/${id}`),
  };
  return {
    ...options,
    console: {
      serve: (request, response) =>
        void load().then(
          (serve) => serve(request, response),
          () => response.destroy(),
        ),
      onListening(origin) {
        const [host] = options.allowedHosts ?? [];
        const named = host && `http://${/:\d+$/.test(host) ? host : `${host}:${new URL(origin).port || 80}`}`;
        address = consoleUrl ?? `${named ?? origin.replace(/\/\/(0\.0\.0\.0|\[::\])/, '//localhost')}/console`;
      },
    },
  };
}
