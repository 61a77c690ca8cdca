/** Which variable holds the credential of each security scheme. */

import type { Route } from '../openapi/operation.js';
import type { Mount } from '../tools/catalogue.js';

/** By scheme, for those that the overlay does not fill from its own settings. */
export function authVariablesOf({ overlay, parts }: Mount): Map<string, string> {
  const schemes = Object.keys(overlay.api?.securitySchemes ?? {});
  return new Map(
    schemes
      .filter((scheme) => !Object.hasOwn(parts.credentials ?? {}, scheme))
      .map((scheme) => [scheme, `SPECGATE_AUTH_${scheme.toUpperCase().replace(/[^A-Z0-9]/g, '_')}`]),
  );
}

/** What to do about a 401: the variables that this route's `security` asks for. */
export function credentialAdviceOf(mount: Mount, { security = [] }: Route): string | undefined {
  const variables = authVariablesOf(mount);
  const ownVariables = Object.values(mount.overlay.settings ?? {}).flatMap(
    ({ secret, env }) => (secret && env?.[0]) || [],
  );
  const alternatives = security
    .map((schemes) => [...new Set(schemes.flatMap((scheme) => variables.get(scheme) ?? ownVariables))].join(' and '))
    .filter(Boolean);
  if (alternatives.length > 0) return `The operator should check ${alternatives.join(', or ')}.`;
  const isUnsecured = variables.size > 0 && security.flat().length === 0;
  return isUnsecured ? 'The spec gives this operation no "security", so no credential was sent.' : undefined;
}
