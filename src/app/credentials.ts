/** Which variable holds the credential of each security scheme. */
import { ConfigError } from '../common/errors.js';
import type { Route } from '../openapi/operation.js';
import type { Environment } from '../settings/sources.js';
import type { LoadedOverlay } from '../tools/overlay.js';

/** By scheme: the variable that is set, or else the one to set. */
export type CredentialVariables = ReadonlyMap<string, string>;

/** A credential goes to one API, so a variable that two of `served` could take stops start-up. */
export function findCredentialVariables(
  overlay: LoadedOverlay,
  served: readonly LoadedOverlay[],
  env: Environment,
): CredentialVariables {
  const others = served.filter((other) => other !== overlay);
  const findRival = (variable: string): LoadedOverlay | undefined =>
    others.find((other) => listCandidates(other).some(({ own, plain }) => own === variable || plain === variable));

  return new Map(
    listCandidates(overlay).map(({ scheme, own, plain }) => {
      const given = [own, plain].filter((variable) => env[variable]?.trim());
      for (const variable of given) {
        const rival = findRival(variable)?.definition.name;
        if (rival === undefined) continue;
        const cure = variable === own ? 'Rename one of the two.' : `Name the API in it, as in ${own}.`;
        throw new ConfigError(`${variable} could be for ${overlay.definition.name} or for ${rival}. ${cure}`);
      }
      return [scheme, given[0] ?? (findRival(plain) ? own : plain)];
    }),
  );
}

/** For the schemes that the overlay does not fill from its own settings. */
function listCandidates({ definition, parts }: LoadedOverlay): { scheme: string; own: string; plain: string }[] {
  const toVariable = (words: string): string => `SPECGATE_AUTH_${words.toUpperCase().replace(/[^A-Z0-9]/g, '_')}`;
  return Object.keys(definition.api?.securitySchemes ?? {})
    .filter((scheme) => !Object.hasOwn(parts.credentials ?? {}, scheme))
    .map((scheme) => ({ scheme, own: toVariable(`${definition.name}_${scheme}`), plain: toVariable(scheme) }));
}

/** What to do about a 401: the variables that this route's `security` asks for. */
export function adviseOnCredentials(
  { definition }: LoadedOverlay,
  variables: CredentialVariables,
  { security = [] }: Route,
): string | undefined {
  const ownVariables = Object.values(definition.settings ?? {}).flatMap(
    ({ secret, env }) => (secret && env?.[0]) || [],
  );
  const alternatives = security
    .map((schemes) => [...new Set(schemes.flatMap((scheme) => variables.get(scheme) ?? ownVariables))].join(' and '))
    .filter(Boolean);
  if (alternatives.length > 0) return `The operator should check ${alternatives.join(', or ')}.`;
  const isUnsecured = variables.size > 0 && security.flat().length === 0;
  return isUnsecured ? 'The spec gives this operation no "security", so no credential was sent.' : undefined;
}
