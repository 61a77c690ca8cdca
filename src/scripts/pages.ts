/** A script must get every row of a list, or its result must say that it may not have. */
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import { isObject, type JsonObject } from '../common/json.js';
import { USUAL_ROWS } from '../results/layout.js';
import { findFirstPage, findPagingArguments } from '../tools/paging.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { ToolOutput } from '../tools/tool.js';

export interface Page {
  readonly rows: readonly unknown[];
  readonly next?: JsonObject;
  /** It is the last that can be asked for, and may not be the last that there is. */
  readonly isInDoubt?: boolean;
}

/** What servers answer for a page past the end, where they do not give an empty one. */
const PAST_THE_END = [400, 404, 416];

/** One `tools.NAME.all`. */
export class PageWalk {
  #hasFollowedSign = false;
  /** The page before this one, when the step from it was counted and not offered by the upstream. */
  #before?: { readonly rows: string; readonly hasMore?: boolean; readonly mayRepeat: boolean };

  constructor(private readonly tool: RegisteredTool) {}

  read(args: JsonObject, { data, nextPage, hasMore }: ToolOutput): Page {
    const { result, private: hidden = [] } = this.tool.definition;
    const rows = findRows(data, this.tool);
    if (nextPage) {
      this.#hasFollowedSign = true;
      this.#before = undefined;
      // A private argument is left out of `nextPage`, and may be the list's filter.
      const kept = Object.entries(args).filter(([name]) => hidden.includes(name));
      return { rows, next: { ...Object.fromEntries(kept), ...nextPage } };
    }
    const isLast = rows.length === 0 || this.#hasFollowedSign || result?.nextPage !== undefined;
    if (!(hasMore ?? !isLast)) return { rows };
    return this.#countOn(args, rows, hasMore);
  }

  isPastTheEnd(error: unknown): boolean {
    const wasGuess = this.#before !== undefined && !this.#before.hasMore;
    return wasGuess && error instanceof CallError && PAST_THE_END.includes(error.status ?? 0);
  }

  /** Asks for one page after another, until one is empty or the same as the one before. */
  #countOn(args: JsonObject, rows: readonly unknown[], hasMore?: boolean): Page {
    const { definition, name } = this.tool;
    const operation = definition.getOperation?.();
    const { page, offset, token, size } = operation ? findPagingArguments(operation) : {};
    const position = [page, offset]
      .filter((key) => key !== undefined && key in definition.arguments)
      .sort((one = '', other = '') => Number(other in args) - Number(one in args))[0];
    const seen = fingerprint(rows.map((row) => (isObject(row) ? (row.id ?? row) : row)));
    const isRepeat = seen === this.#before?.rows;
    if (!operation || !position || rows.length === 0 || (isRepeat && !this.#before?.mayRepeat)) {
      if (hasMore) throw new CallError('UPSTREAM_ERROR', `${name} has more rows, and no known way to ask for them.`);
      return isRepeat ? { rows: [] } : { rows, isInDoubt: Boolean(page ?? offset ?? token ?? size) };
    }
    const here = args[position] ?? (position === page ? findFirstPage(operation) : 0);
    // Where the spec does not say whether pages count from 0 or from 1, page 1 tells.
    this.#before = { rows: seen, hasMore, mayRepeat: here === undefined };
    const next = Number(here ?? 0) + (position === page ? 1 : rows.length);
    return { rows: isRepeat ? [] : rows, next: { ...args, [position]: next } };
  }
}

/** The lists of which a script has read a page, whether it went on by itself or with `.all`. */
export class ReadLists {
  readonly #lists = new Map<string, { readonly name: string; readonly isFinished: boolean }>();

  notePage({ name, definition }: RegisteredTool, args: JsonObject, hasMore: boolean): void {
    const operation = definition.getOperation?.();
    const paging = Object.values(operation ? findPagingArguments(operation) : {});
    const filters = Object.entries(args).filter(([key]) => !paging.includes(key));
    const list = fingerprint([name, Object.fromEntries(filters)]);
    if (!this.#lists.get(list)?.isFinished) this.#lists.set(list, { name, isFinished: !hasMore });
  }

  listNotices(): string[] {
    const unfinished = [...this.#lists.values()].filter(({ isFinished }) => !isFinished);
    return [...new Set(unfinished.map(({ name }) => name))].map((name) => {
      const member = /^\w+$/.test(name) ? `.${name}` : `["${name}"]`;
      return `${name} has more pages than the script read. tools${member}.all(args) reads them all.`;
    });
  }
}

/** The answer itself, the list that the overlay declares, one under a usual name, or the answer's one list. */
function findRows(data: unknown, { name, definition }: RegisteredTool): readonly unknown[] {
  if (Array.isArray(data)) return data;
  const answer = isObject(data) ? data : {};
  const declared = definition.result?.list?.at;
  const listUnder = (keys: readonly string[]): unknown[][] => keys.map((key) => answer[key]).filter(Array.isArray);
  const named = listUnder(declared ? [declared] : USUAL_ROWS);
  const lists = declared || named.length > 0 ? named : listUnder(Object.keys(answer));
  const [rows = [], another] = lists.filter(({ length }) => length > 0);
  if (lists.length > 0 && !another) return rows;
  throw new Error(`${name} gives no one list of rows. Call it without .all.`);
}
