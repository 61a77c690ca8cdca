/**
 * OpenAPI's paths know `{name}` alone. Real ones also hold the other forms of RFC 6570, those of proxies and routers,
 * and whole queries, as in `/rest?method=search&page={page}`. All become plain placeholders and parameters here.
 */
import type { Serialization } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';

export interface Placeholder extends Partial<Serialization> {
  /** What the template demands of the value. */
  readonly pattern?: string;
}

export interface PathTemplate {
  /** With plain placeholders, and without those that a query parameter stands for. */
  readonly path: string;
  readonly placeholders: ReadonlyMap<string, Placeholder>;
  /** The parameters that `{?a,b}` names. */
  readonly queryNames: readonly string[];
  /** The query names that the path itself sends, and that no argument may therefore set. */
  readonly taken: readonly string[];
}

const EXPRESSION = /\{([+#./;?&]?)((?:[^{}]|\{[\d,]+\})+)\}/g;
const OPERATOR_STYLES: Readonly<Record<string, Placeholder>> = {
  '+': { allowReserved: true },
  '.': { style: 'label' },
  ';': { style: 'matrix' },
  '/': { style: 'slashDelimited' },
};
/** `{*path}`, `{key+}`, `{name=shelves/*}`, `{path:.*}` and `{path:path}` stand for several segments. */
const SEVERAL_SEGMENTS = /^\*|^[^:=]*\+$|=.*(\/|\*\*)|:\s*(\.[*+]|path)$/;

export function readPathTemplate(template: string, owners: readonly SpecNode[], site: SpecNode): PathTemplate {
  const parameters = owners.flatMap((owner) => owner.at('parameters').items()).map((node) => node.resolved());
  const declaredIn = (place: string): unknown[] =>
    parameters.flatMap((node) => (node.at('in').text === place ? [node.at('name').text] : []));
  const placeholders = new Map<string, Placeholder>();
  const queryNames: string[] = [];

  function rewrite(expression: string, operator: string, list: string): string {
    if (operator === '#') return '';
    if (operator === '?' || operator === '&') {
      queryNames.push(...list.split(',').map((name) => name.replace(/\*$/, '')));
      return '';
    }
    // A parameter that is declared under the whole text keeps that name.
    const whole = operator + list;
    const isLiteral = declaredIn('path').includes(whole);
    if (!isLiteral && /:\d+$/.test(list)) throw site.unsupported(`${expression} would cut its value short.`);
    const variables = isLiteral || /[:=]/.test(list) ? [list] : list.split(',');
    const names = variables.map((variable) => {
      const name = isLiteral ? whole : variable.replace(/^\*+|[*+]$|\s*[:=].*/gs, '');
      const form = isLiteral && !/^[+*]|\+$/.test(whole) ? {} : readPlaceholder(operator, variable);
      placeholders.set(name, form);
      return `${form.style === 'slashDelimited' ? '/' : ''}{${name}}`;
    });
    return names.join(operator === '' || operator === '+' ? ',' : '');
  }

  // Some specs add a fragment, only to list one path twice.
  const plain = template.replace(/(?<!\{)#.*/s, '').replace(EXPRESSION, rewrite);
  if (/[{}\\]|(^|\/)(\.|%2e){1,2}(\/|$)/i.test(plain.replace(/\{[^{}]+\}/g, 'x'))) {
    throw site.defect('Its path holds a stray brace, a backslash or a dot segment.');
  }
  const [base = '', query = ''] = plain.split(/\?(.*)/s);
  const readName = (pair: string): string => pair.replace(/=.*/s, '');
  const isDeclared = (pair: string): boolean => pair.includes('{') && declaredIn('query').includes(readName(pair));
  const kept = query.split(/[&?]/).filter((pair) => pair && !isDeclared(pair));
  const path = kept.length > 0 ? `${base}?${kept.join('&')}` : base;
  const sent = [...placeholders].filter(([name]) => path.includes(`{${name}}`));
  return { path, placeholders: new Map(sent), queryNames, taken: kept.map(readName) };
}

function readPlaceholder(operator: string, variable: string): Placeholder {
  const [, glob] = /^[^:=]*=([\w/*.-]+)$/.exec(variable) ?? [];
  const pattern = glob?.replace(/\*\*|[*.]/g, (mark) => (mark === '.' ? '\\.' : mark === '*' ? '[^/]+' : '.+'));
  return {
    ...OPERATOR_STYLES[operator],
    ...(/^[^:=]+\*$/.test(variable) && { explode: true }),
    ...(SEVERAL_SEGMENTS.test(variable) && { allowReserved: true }),
    ...(pattern && { pattern: `^${pattern}$` }),
  };
}
