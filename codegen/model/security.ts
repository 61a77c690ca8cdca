/** Security Scheme and Security Requirement Objects. A credential is never an argument. */

import { unlessEmpty } from '../../src/common/records.js';
import { clip } from '../../src/common/text.js';
import type { Parameter, Route, SecurityScheme } from '../../src/openapi/operation.js';
import { oneLine } from '../../src/privacy/invisible.js';
import { orElse, type SpecNode } from '../load/spec-node.js';

/** Stands in for the scheme of a spec that declares `Authorization` as a plain header. */
const PLAIN_HEADER = 'Authorization';
const LONGEST_DESCRIPTION = 300;
/** RFC 9110, section 11.1. */
const AUTH_SCHEME = /^[\w!#$%&'*+.^`|~-]+$/;

export class Security {
  readonly schemes = new Map<string, SecurityScheme>();

  constructor(private readonly root: SpecNode) {
    for (const member of root.at('components').at('securitySchemes').members()) {
      const node = member.resolved();
      const scheme = readScheme(node);
      const description = clip(oneLine(node.at('description').text ?? ''), LONGEST_DESCRIPTION);
      if (scheme) this.schemes.set(member.key, description ? { ...scheme, description } : scheme);
    }
  }

  /** The scheme whose credential travels in this parameter. */
  schemeFor({ name, in: location }: Parameter): string | undefined {
    const isAt = (place: string, known: string): boolean =>
      place === location && (place === 'header' ? known.toLowerCase() === name.toLowerCase() : known === name);
    for (const [key, scheme] of this.schemes) {
      if (scheme.type === 'mutualTLS') continue;
      if (scheme.type === 'apiKey' ? isAt(scheme.in, scheme.name) : isAt('header', PLAIN_HEADER)) return key;
    }
    if (!isAt('header', PLAIN_HEADER)) return undefined;
    this.schemes.set(PLAIN_HEADER, { type: 'apiKey', in: 'header', name: PLAIN_HEADER });
    return PLAIN_HEADER;
  }

  /** As stated, with names that the spec does not define. A scheme's own parameter counts as naming it. */
  readRequirements(operation: SpecNode, parameters: readonly Parameter[]): Pick<Route, 'security' | 'scopes'> {
    const stated = (operation.at('security').exists ? operation : this.root).at('security');
    const requirements = stated.items().map((requirement) => requirement.members());
    const alternatives = requirements.map((members) => members.map(({ key }) => key));
    const named = alternatives.flat();
    if (named.length === 0) return {};

    const implied = parameters.flatMap((parameter) => this.schemeFor(parameter) ?? []);
    const unnamed = unlessEmpty(implied.filter((name) => !named.includes(name)));
    // Of several alternatives with one scheme, the first is the least that will do.
    const scopes = requirements
      .flat()
      .reverse()
      .filter(({ key }) => this.schemes.get(key)?.type === 'bearer')
      .map((member): [string, string[]] => [
        member.key,
        orElse(() => member.items(), []).flatMap(({ text }) => text ?? []),
      ])
      .filter(([, names]) => names.length > 0);
    return {
      security: unnamed ? [...alternatives, unnamed] : alternatives,
      scopes: unlessEmpty(Object.fromEntries(scopes)),
    };
  }
}

function readScheme(node: SpecNode): SecurityScheme | undefined {
  const [type, place] = ['type', 'in'].map((key) => node.at(key).text?.toLowerCase());
  if (type === 'mutualtls') return { type: 'mutualTLS' };
  if (type === 'oauth2' || type === 'openidconnect') {
    const tokenUrl = node.at('flows').at('clientCredentials').at('tokenUrl').text;
    const flow = node.at('flows').at('authorizationCode');
    const authorizationUrl = flow.at('authorizationUrl').text;
    const codeFlow = authorizationUrl && { authorizationUrl, tokenUrl: flow.at('tokenUrl').text };
    return { type: 'bearer', ...(tokenUrl && { tokenUrl }), ...(codeFlow && { codeFlow }) };
  }
  if (type === 'http') {
    const scheme = node.at('scheme').text?.trim() ?? '';
    const known = (['basic', 'bearer'] as const).find((name) => name === scheme.toLowerCase());
    if (known) return { type: known };
    return AUTH_SCHEME.test(scheme) ? { type: 'http', scheme } : undefined;
  }
  const name = node.at('name').text;
  const isPlaced = place === 'header' || place === 'query' || place === 'cookie';
  return type === 'apikey' && name && isPlaced ? { type: 'apiKey', in: place, name } : undefined;
}
