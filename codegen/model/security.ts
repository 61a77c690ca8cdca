/** Security Scheme and Security Requirement Objects. A credential is never an argument. */

import { unlessEmpty } from '../../src/common/records.js';
import type { Parameter, SecurityScheme } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';

/** Stands in for the scheme of a spec that declares `Authorization` as a plain header. */
const PLAIN_HEADER = 'Authorization';

export class Security {
  readonly schemes = new Map<string, SecurityScheme>();
  private readonly unsupported = new Set<string>();

  constructor(private readonly root: SpecNode) {
    for (const node of root.at('components').at('securitySchemes').members()) {
      const scheme = readScheme(node.resolved());
      if (scheme) this.schemes.set(node.key, scheme);
      else this.unsupported.add(node.key);
    }
  }

  /** The scheme whose credential travels in this parameter. */
  schemeFor({ name, in: location }: Parameter): string | undefined {
    const isAt = (place: string, known: string): boolean =>
      place === location && (place === 'header' ? known.toLowerCase() === name.toLowerCase() : known === name);
    for (const [key, scheme] of this.schemes) {
      if (scheme.type === 'apiKey' ? isAt(scheme.in, scheme.name) : isAt('header', PLAIN_HEADER)) return key;
    }
    if (!isAt('header', PLAIN_HEADER)) return undefined;
    this.schemes.set(PLAIN_HEADER, { type: 'apiKey', in: 'header', name: PLAIN_HEADER });
    return PLAIN_HEADER;
  }

  /** `implied` are the schemes of the operation's own parameters, which count where it states no requirement. */
  requirementsOf(operation: SpecNode, implied: readonly string[]): string[][] | undefined {
    const stated = (operation.at('security').exists ? operation : this.root).at('security');
    const alternatives = stated.items().map((requirement) => requirement.members().map(({ key }) => key));
    if (alternatives.length > 0 && alternatives.every((names) => names.some((name) => this.unsupported.has(name)))) {
      throw stated.unsupported('It needs a credential that is not an API key, a password or a bearer token.');
    }
    const usable = alternatives.filter((names) => names.every((name) => this.schemes.has(name)));
    if (usable.some((names) => names.length > 0)) return usable;
    return unlessEmpty(implied) && [[...implied]];
  }
}

function readScheme(node: SpecNode): SecurityScheme | undefined {
  const [type, scheme, place] = ['type', 'scheme', 'in'].map((key) => node.at(key).text?.toLowerCase());
  if (type === 'oauth2' || type === 'openidconnect') return { type: 'bearer' };
  if (type === 'http') return scheme === 'basic' || scheme === 'bearer' ? { type: scheme } : undefined;
  const name = node.at('name').text;
  const isPlaced = place === 'header' || place === 'query' || place === 'cookie';
  return type === 'apikey' && name && isPlaced ? { type: 'apiKey', in: place, name } : undefined;
}
