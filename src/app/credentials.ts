/** Which variables hold the credential of each security scheme, and what to advise when one is refused. */
import { ConfigError } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { SESSION } from '../http/cookies.js';
import { type Credential, namesUser } from '../http/credentials.js';
import type { Route, SecurityScheme } from '../openapi/operation.js';
import { refuseUnexpanded } from '../settings/resolve.js';
import type { Environment } from '../settings/sources.js';
import type { LoadedOverlay, Overlay } from '../tools/overlay.js';

/** By scheme: the variable that is set, or else the one to set. For an OAuth2 client, what its variables begin with. */
export type CredentialVariables = ReadonlyMap<string, string>;

const PREFIX = 'SPECGATE_AUTH_';
export const OAUTH_SUFFIXES = { id: '_CLIENT_ID', secret: '_CLIENT_SECRET', scope: '_SCOPE' } as const;

interface Candidate {
  readonly scheme: string;
  readonly own: string;
  readonly plain: string;
  /** What may follow either name. */
  readonly suffixes: readonly string[];
}

export function readVariable(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim();
  if (value) refuseUnexpanded(value, name);
  return value || undefined;
}

/** A credential goes to one API, so a variable that two of `served` could take stops start-up. */
export function findCredentialVariables(
  overlay: LoadedOverlay,
  served: readonly LoadedOverlay[],
  env: Environment,
): CredentialVariables {
  const others = served.filter((other) => other !== overlay);
  const findRival = (variable: string): LoadedOverlay | undefined =>
    others.find((other) => listOpenCandidates(other).flatMap(listVariables).includes(variable));

  return new Map(
    listOpenCandidates(overlay).map(({ scheme, own, plain, suffixes }) => {
      const listSet = (stem: string): string[] => suffixes.map((end) => stem + end).filter((name) => env[name]?.trim());
      for (const stem of [own, plain]) {
        for (const variable of listSet(stem)) {
          const rival = findRival(variable)?.definition.name;
          if (rival === undefined) continue;
          const cure =
            stem === own ? 'Rename one of the two.' : `Name the API in it, as in ${variable.replace(plain, own)}.`;
          throw new ConfigError(`${variable} could be for ${overlay.definition.name} or for ${rival}. ${cure}`);
        }
      }
      const given = [own, plain].find((stem) => listSet(stem).length > 0);
      return [scheme, given ?? (findRival(plain) ? own : plain)];
    }),
  );
}

/** A misspelt variable would leave every call without its credential. `read` are those that headers name. */
export function refuseStrayVariables(known: readonly Overlay[], read: readonly string[], env: Environment): void {
  const candidates = known.flatMap(listCandidates);
  const taken = [...candidates.flatMap(listVariables), ...read];
  const stray = Object.keys(env).find((name) => name.startsWith(PREFIX) && env[name]?.trim() && !taken.includes(name));
  if (stray === undefined) return;
  const guess = suggestion(
    stray.slice(PREFIX.length),
    taken.map((name) => name.slice(PREFIX.length)),
  ).replace('"', `"${PREFIX}`);
  const cure = `Unset it, or send it as a header: headers: { Authorization: { env: ${stray}, prefix: "Bearer " } }.`;
  throw new ConfigError(`${stray} is set, and is for no security scheme that a spec defines.${guess} ${cure}`);
}

/** For the schemes that the overlay does not fill from its own settings. */
function listOpenCandidates({ definition, parts }: LoadedOverlay): Candidate[] {
  return listCandidates(definition).filter(({ scheme }) => !Object.hasOwn(parts.credentials ?? {}, scheme));
}

function listCandidates({ name, api }: Overlay): Candidate[] {
  const toVariable = (words: string): string => PREFIX + words.toUpperCase().replace(/[^A-Z0-9]/g, '_');
  return Object.entries(api?.securitySchemes ?? {})
    .filter(([, { type }]) => type !== 'mutualTLS')
    .map(([scheme, { type }]) => ({
      scheme,
      own: toVariable(`${name}_${scheme}`),
      plain: toVariable(scheme),
      suffixes: type === 'bearer' ? ['', ...Object.values(OAUTH_SUFFIXES)] : [''],
    }));
}

function listVariables({ own, plain, suffixes }: Candidate): string[] {
  return suffixes.flatMap((suffix) => [own + suffix, plain + suffix]);
}

/** Such as `GITEA_TOKEN (header authorization)`. Never a value. */
export function describeCredentials(credentials: readonly Credential[]): string {
  const given = credentials.filter(({ place }) => place !== SESSION);
  return given.map(({ origin, place }) => `${origin} (${place})`).join(' and ') || 'no credential';
}

/** What to do about a 401: what the request carried, and the variables that its route could take. */
export function adviseOnCredentials(
  { definition }: LoadedOverlay,
  variables: CredentialVariables,
  { security = [] }: Route,
  carried: readonly Credential[],
): string {
  const schemes = new Map(Object.entries(definition.api?.securitySchemes ?? {}));
  const ownVariables = Object.values(definition.settings ?? {}).flatMap(
    ({ secret, env }) => (secret && env?.[0]) || [],
  );
  const stated = security.filter((names) => names.length > 0 && names.every((name) => schemes.has(name)));
  const rank = (names: readonly string[]): number => Math.max(...names.map((name) => rankScheme(schemes.get(name))));
  const all = stated.length > 0 ? stated : [...schemes.keys()].map((name) => [name]);
  const best = all.filter((names) => rank(names) === Math.min(...all.map(rank)));

  const nameVariables = (name: string): string[] => {
    const scheme = schemes.get(name);
    const variable = variables.get(name);
    if (variable === undefined) return scheme?.type === 'mutualTLS' ? ['cert and key'] : ownVariables;
    const client = ` (or ${variable}${OAUTH_SUFFIXES.id} with ${variable}${OAUTH_SUFFIXES.secret})`;
    return [scheme?.type === 'bearer' && scheme.tokenUrl ? variable + client : variable];
  };
  const choices = best.map((names) => [...new Set(names.flatMap(nameVariables))].join(' and ')).filter(Boolean);
  // A description often says what a value must look like.
  const described = new Set([...carried.flatMap(({ scheme }) => scheme ?? []), ...best.flat()]);
  const descriptions = [...described].flatMap((name) => {
    const description = schemes.get(name)?.description;
    return description ? [`The spec says of ${name}: ${description}`] : [];
  });
  const cure =
    choices.length > 0
      ? `The operator should check ${choices.join(', or ')}.`
      : 'The spec defines no security scheme, so the operator gives a credential with --header or "headers".';
  return [`The request carried ${describeCredentials(carried)}. ${cure}`, ...descriptions].join('\n');
}

/** Lower is better advice. A key in the query ends up in logs, and a user's name proves nothing. */
function rankScheme(scheme: SecurityScheme | undefined): number {
  if (scheme?.type !== 'apiKey') return 0;
  if (namesUser(scheme.name)) return 2;
  return scheme.in === 'query' ? 1 : 0;
}
