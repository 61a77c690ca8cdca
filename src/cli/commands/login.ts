import type { ServerMetadata } from 'openid-client';
import { type App, loadApp } from '../../app/app.js';
import { getApiSettings } from '../../app/config.js';
import { findBrowser } from '../../app/console.js';
import { findTokenUrl, readConnectionOptions } from '../../app/upstreams.js';
import { type LoginPlan, readLogin } from '../../app/user-credentials.js';
import { signInByBrowser } from '../../auth/code-flow.js';
import { saveLogin } from '../../auth/stored-login.js';
import { CallError, ConfigError, getMessage } from '../../common/errors.js';
import { runOpener } from '../../common/opener.js';
import { parseBaseUrl } from '../../http/base-url.js';
import { configureClient, describeOAuthFailure, describeServer, discoverServer } from '../../http/oauth-client.js';
import { listUsableTools } from '../../pipeline/find.js';
import { generalSettings } from '../../settings/general.js';
import type { LoadedOverlay } from '../../tools/overlay.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { print, warn } from '../terminal.js';

export const help = `Signs you in, in a browser, to an API whose settings have "login". Give it your server's --config.
The token is kept in the state folder, where only you can read it. Servers renew it by themselves.

Example: specgate login gitea --config policy.yaml`;

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const app = await loadApp(await readCommandLine(argv, context), {}, warn);
  const { overlay, login } = chooseApi(app);
  function visit(url: URL): void {
    checkUrl(url.href, `${login.origin}: the address for signing in`, app);
    warn(`Sign in to ${login.name} at ${url.href}`);
    const browser = findBrowser(app.config);
    if (!browser) return;
    runOpener(browser.opener, url.href).catch((error: unknown) =>
      warn(`No browser opened (${getMessage(error)}). Open that address yourself.`),
    );
  }
  try {
    const server = await findServer(overlay, login, app);
    const { issuer, port } = login.settings;
    const request = {
      scopes: chooseScopes(overlay, login, server, app),
      port,
      knowsIssuer: issuer !== undefined,
      visit,
    };
    await saveLogin(login, server, await signInByBrowser(configureClient(server, login.client), request));
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw new CallError('LOGIN_FAILED', `The sign-in to ${login.name} failed: ${describeOAuthFailure(error)}.`);
  }
  print(`Signed in to ${login.name}. To sign out, delete ${login.file}.`);
  return 0;
}

function chooseApi({ overlays, config }: App): { overlay: LoadedOverlay; login: LoginPlan } {
  const candidates = overlays.flatMap((overlay) => {
    const login = overlay.definition.api && readLogin(overlay, config, readConnectionOptions(overlay, config));
    return login ? { overlay, login } : [];
  });
  const [only, ...others] = candidates;
  if (only && others.length === 0) return only;
  throw new ConfigError(
    only
      ? `Name one API: ${candidates.map(({ login }) => login.name).join(' or ')}.`
      : 'No API here has "login". Add login: { clientId: ID } to its entry in the policy file, and give that file with --config.',
  );
}

/** The issuer's own word, or else the operator's, or else the spec's. */
async function findServer(
  overlay: LoadedOverlay,
  { settings, client, origin }: LoginPlan,
  app: App,
): Promise<ServerMetadata> {
  if (settings.issuer !== undefined) {
    checkUrl(settings.issuer, `${origin}: the issuer`, app);
    return discoverServer(settings.issuer, client.fetch);
  }
  const [flow] = Object.values(overlay.definition.api?.securitySchemes ?? {}).flatMap(
    (scheme) => (scheme.type === 'bearer' && scheme.codeFlow) || [],
  );
  const address = URL.parse(settings.authorizationUrl ?? flow?.authorizationUrl ?? 'none:', `${overlay.baseUrl}/`);
  if (!address?.host) {
    const cure = 'Give "issuer" under login, or else "authorizationUrl" there and tokenUrl beside it.';
    throw new ConfigError(`${origin}: the spec has no authorization code flow. ${cure}`);
  }
  const own = getApiSettings(overlay.definition, app.config);
  const tokenUrl = findTokenUrl(flow?.tokenUrl, overlay.baseUrl, own, readConnectionOptions(overlay, app.config));
  return { ...describeServer(tokenUrl), authorization_endpoint: address.href };
}

/** Unless the operator names them: those of the operations that may be called, and the one that keeps a sign-in alive. */
function chooseScopes(
  overlay: LoadedOverlay,
  { settings, origin }: LoginPlan,
  server: ServerMetadata,
  { services }: App,
): string[] {
  const needed = listUsableTools(services)
    .filter((tool) => tool.overlay === overlay)
    .flatMap(({ definition }) => Object.values(definition.getOperation?.().scopes ?? {}).flat());
  const lasting = server.scopes_supported?.filter((scope) => scope === 'offline_access') ?? [];
  const scopes = settings.scope?.split(/\s+/) ?? [...new Set([...needed, ...lasting])];
  if (settings.issuer !== undefined || !scopes.includes('openid')) return scopes;
  throw new ConfigError(
    `${origin}: the scope "openid" brings an ID token, which needs "issuer" to be checked against.`,
  );
}

function checkUrl(url: string, subject: string, { config }: App): void {
  parseBaseUrl(url.replace(/[?#].*/s, ''), config.settings.get(generalSettings.allowPlainHttp), subject);
}
