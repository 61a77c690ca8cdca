/** Turns redacted data into the result that the model reads: narrowed, fitted to size, and with our remarks. */
import { CallError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { CUT } from '../privacy/mask.js';
import { asObject, ITEMS, type Remarks, withRemarks } from './envelope.js';
import { fitFrom, markStart } from './fit.js';
import { type ResultLayout, USUAL_ROWS } from './layout.js';
import { below, parsePart, resolve } from './part.js';
import { select } from './select.js';
import { isSurelyOver, measure } from './size.js';
import { readView, type View } from './view.js';

export type Presented = { content: { type: 'text'; text: string }[]; structuredContent: JsonObject };

interface PresentOptions extends Readonly<Pick<Remarks, 'headers' | 'total' | 'hasMore'>> {
  readonly layout?: ResultLayout;
  /** The values given for `viewArguments`. */
  readonly view: JsonObject;
  readonly viewArguments: Readonly<JsonObject>;
  readonly notices: readonly string[];
  /** The arguments of the call for the next page. */
  readonly nextPage?: JsonObject;
  readonly maxBytes: number;
  /** Calling again does no harm. */
  readonly repeatable: boolean;
  /** Whether the API takes this data back at the same address. */
  isWritable?(): boolean;
  /** Hears that the result names parts which it omitted. */
  onOmit?(): void;
}

/** Room for the key under which a part is shown, and for the punctuation around our remarks. */
const FRAME_BYTES = 100;
const LONGEST_PART_KEY = 40;
/** Data gets this much even where our remarks have used up the limit, so that reading on always advances. */
const LEAST_ROOM = 450;

export function present(data: unknown, options: PresentOptions): Presented {
  const { layout, nextPage, maxBytes } = options;
  const whole = asObject(data);
  // An upstream may have more and still offer no way to ask for it.
  const isList = layout?.list || layout?.nextPage;
  const hasMore = options.hasMore ?? (isList ? nextPage !== undefined || whole.hasMore === true : undefined);

  const view = readView(options.view, options.viewArguments);
  const list = layout?.list ?? (Array.isArray(data) ? { at: ITEMS } : undefined);
  const selected = select(whole, list, view);
  const remarks: Remarks = {
    notices: [...options.notices, ...selected.notices],
    headers: fitHeaders(options.headers, maxBytes),
    total: options.total,
    hasMore,
    nextPage: nextPage && view.names && view.fields ? { ...nextPage, [view.names.fields]: view.fields } : nextPage,
  };
  if (view.part === undefined && !isSurelyOver(selected.value, maxBytes)) {
    const result = toResult(withRemarks(selected.value, remarks));
    if (result.content.every(({ text }) => Buffer.byteLength(text) <= maxBytes)) return result;
  }

  const place = parsePart(view.part ?? '');
  const inWhole = resolve(whole, place.pointer) ?? noSuchPart(view);
  // A summary may have shortened a text, or left a field out.
  const found = typeof inWhole.value === 'string' ? inWhole : (resolve(selected.value, place.pointer) ?? inWhole);
  const advice = adviseOnSize(view, options);
  const room = Math.max(maxBytes - measure(remarks) - measure(advice) - FRAME_BYTES, LEAST_ROOM);
  const isWritable = options.isWritable?.() ?? false;
  const isRows = (pointer: string): boolean =>
    !isWritable && (list ? pointer === below('', list.at) : USUAL_ROWS.some((key) => pointer === below('', key)));
  const { value: fitted, omitted } = fitFrom(found.value, place, room, isRows);
  const value = isWritable && place.from > 0 ? markStart(fitted) : fitted;
  if (omitted.length > 0) {
    if (view.names) options.onOmit?.();
    remarks.notices = [...(remarks.notices ?? []), advice];
    remarks.omitted = view.names
      ? omitted
      : omitted.map(({ what, part }) => ({ what: `${what} of ${parsePart(part).pointer || 'the result'}` }));
    if (list && omitted.some(({ part }) => parsePart(part).pointer === below('', list.at))) remarks.hasMore = true;
  }
  const key = found.key !== undefined && measure(found.key) <= LONGEST_PART_KEY ? found.key : 'value';
  return toResult(withRemarks(asObject(place.pointer === '' && isObject(value) ? value : { [key]: value }), remarks));
}

/** Headers get a quarter of the room. When they need more, the longest are left out. */
export function fitHeaders(headers: JsonObject | undefined, maxBytes: number): JsonObject | undefined {
  let room = maxBytes / 4;
  if (!headers || measure(headers) <= room) return headers;
  const shortestFirst = Object.entries(headers).sort(([, a], [, b]) => measure(a) - measure(b));
  const fitted = shortestFirst.map(([name, value]) => {
    room -= measure([name, value]);
    return [name, room >= 0 ? value : CUT];
  });
  return Object.fromEntries(fitted);
}

export function toResult(structuredContent: JsonObject): Presented {
  return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
}

function adviseOnSize({ names }: View, { repeatable, nextPage }: PresentOptions): string {
  if (!repeatable) return 'The call succeeded, but its result is too large to show whole. Do not repeat it.';
  if (!names) return 'The result is too large to show whole.';
  const order = nextPage ? ' Do so before nextPage, which starts after them.' : '';
  return `Too large to show whole. For the omitted parts, repeat this call with "${names.part}" set to each.${order}`;
}

function noSuchPart({ names }: View): never {
  const cure = 'Copy it from "omitted" in an earlier result, or leave it out to start again.';
  throw new CallError('INVALID_ARGUMENTS', `"${names?.part}" names nothing in this result. ${cure}`);
}
