/** The two arguments that choose a view of a read's result. */
import type { ResultLayout } from '../results/layout.js';
import { ALL_FIELDS } from '../results/view.js';
import { optional } from './define-tool.js';
import type { Tool } from './tool.js';

const FIELD_LIST = { type: 'array', items: { type: 'string' }, maxItems: 100 } as const;
const ROW_FIELDS = optional({
  ...FIELD_LIST,
  description: `Fields of each row, in place of the summary; ["${ALL_FIELDS}"] for all`,
});
const FIELDS = optional({ ...FIELD_LIST, description: 'Show only these fields, as in a.b' });
const PART = optional({ type: 'string', description: 'To read on, when a result names a part that it omitted' });

export function viewArguments(layout: ResultLayout | undefined, takenNames: readonly string[]): Tool['arguments'] {
  const free = (name: string): string => (takenNames.includes(name) ? free(`result_${name}`) : name);
  return { [free('fields')]: layout?.list?.summary ? ROW_FIELDS : FIELDS, [free('part')]: PART };
}
