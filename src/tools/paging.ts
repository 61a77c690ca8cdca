/** Finds out whether a list goes on, in the ways that APIs say so: a next link, a token, a flag or a total. */
import { isDeepStrictEqual } from 'node:util';
import LinkHeader from 'http-link-header';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { LONGEST_PATH } from '../http/redirect.js';
import { getHeader, type HttpResponse } from '../http/response.js';
import type { Operation } from '../openapi/operation.js';
import { convertText, findArgument, matchPath, readQueryArguments } from './url-arguments.js';

export interface Paging {
  readonly hasMore?: boolean;
  /** How many rows all the pages hold. */
  readonly total?: number;
  /** The arguments that change for the next page. One that must go is `undefined`. */
  readonly next?: JsonObject;
}

/** One answer, and the call that it answers. */
interface Page {
  readonly response: HttpResponse;
  readonly data: unknown;
  readonly operation: Operation;
  readonly args: JsonObject;
}

/** Names are compared as `toPlainName` writes them. */
const TOKEN =
  /^(continue|cursor|marker|after|(page|next|nextpage|continuation|pagination|skip)token|(page|start)cursor)$/;
const PAGE = /^page(number|num|no)?$/;
const OFFSET = /^(offset|skip|startat|pageoffset)$/;
const SIZE = /^(limit|perpage|pagesize|size|pagelimit|maxresults|top)$/;
const LAST_ID = /^(startingafter|afterid)$/;
const POSITION =
  /page(?!size|limit)(?<!perpage)|cursor|token|offset|after|before|since|start|skip|marker|continu|from|id$/;
/** An answer's member under one of these names leads on. Under another, such as `cursor`, it may echo the request. */
const LEADS_ON = /^(continue|next.+|continuationtoken|paginationtoken)$/;
/** The members of an answer that may hold its paging. */
const HOLDER = /^(meta|metadata|responsemetadata|pagination|paging|pageinfo|links)$/;
const NEXT_URL = /^(next|nexturl|nextlink|odatanextlink|nextpage|nextpageurl|nextpageuri)$/;
const TOTAL = /^(total|totalcount|totalitems|totalelements|totalresults|totalsize|odatacount)$/;
export const TOTAL_HEADERS = ['x-total-count', 'x-total', 'total-count', 'x-wp-total', 'x-pagination-total-count'];
const PAGING_HEADERS = ['link', 'content-range', ...TOTAL_HEADERS];
/** An object with more members than this is a table, and no envelope around a list. */
const MOST_MEMBERS = 50;
const LONGEST_TOKEN = 4096;

export function findPaging(page: Page): Paging {
  const names = findPagingArguments(page.operation);
  // Only the body of an operation that pages is searched: an invoice has a `total` too, and an article a `next`.
  const pages = names.token || names.page || names.offset || names.size || names.lastId;
  if (!pages && !PAGING_HEADERS.some((name) => name in page.response.headers)) return {};
  const members = pages ? listMembers(page.data) : new Map();
  const rows = findRows(page.data)?.length;
  const total = findTotal(page, members, rows);
  const found = followLink(page, members) ?? followToken(page, members);
  if (found) return { total, ...found };
  const flag = followFlag(page, members);
  const isSettled = flag?.next !== undefined || flag?.hasMore === false;
  return { total, ...flag, ...(!isSettled && followTotal(page, total, rows)) };
}

/** The names of the arguments with which an operation is paged. */
type PagingArguments = Partial<Record<'token' | 'page' | 'offset' | 'size' | 'lastId', string>>;

export const findPagingArguments: (operation: Operation) => PagingArguments = memoized(
  ({ arguments: all }: Operation) => {
    const find = (pattern: RegExp): string | undefined =>
      Object.entries(all).find(
        ([name, { in: place, wireName = name, schema }]) =>
          place !== 'path' && schema.type !== 'object' && pattern.test(toPlainName(wireName)),
      )?.[0];
    return { token: find(TOKEN), page: find(PAGE), offset: find(OFFSET), size: find(SIZE), lastId: find(LAST_ID) };
  },
);

/** The number of the first page, where the spec gives it. */
export function findFirstPage(operation: Operation): number | undefined {
  const { default: usual, minimum } = operation.arguments[findPagingArguments(operation).page ?? '']?.schema ?? {};
  return [0, 1].find((number) => number === (usual ?? minimum));
}

function followLink({ response, operation }: Page, members: ReadonlyMap<string, unknown>): Paging | undefined {
  const links = parseLinks(getHeader(response, 'link'));
  const inBody = [...members].filter(([name]) => NEXT_URL.test(name)).map(([, to]) => (isObject(to) ? to.href : to));
  const address = links.get('next') ?? inBody.find((to) => typeof to === 'string' && /^(https?:\/)?[/?]/.test(to));
  if (typeof address !== 'string') {
    const isLast = ['prev', 'previous', 'first', 'last'].some((relation) => links.has(relation));
    return isLast ? { hasMore: false } : undefined;
  }
  const [here, there] = [URL.parse(response.url ?? ''), URL.parse(address, response.url)];
  if (!here || !there) return { hasMore: true };

  const [now, then] = [
    readQueryArguments(operation, here.searchParams),
    readQueryArguments(operation, there.searchParams),
  ];
  const changed = Object.entries(then).filter(([name, value]) => !isDeepStrictEqual(value, now[name]));
  const isPosition = (name: string): boolean => POSITION.test(toPlainName(name));
  const isUndeclared = (name: string): boolean =>
    !here.searchParams.has(name) && findArgument(operation, 'query', name) === undefined;
  // Servers spell out their defaults in a link, so a change alone does not show that the arguments lead on.
  const leadsOn = changed.some(([name]) => isPosition(name)) || ![...there.searchParams.keys()].some(isUndeclared);
  if (changed.length === 0 && leadsOn) return { hasMore: true, ...followPath(operation, here, there) };
  if (!leadsOn) return { hasMore: true };
  const { token, page, offset } = findPagingArguments(operation);
  const dropped = Object.keys(now).filter((name) => !(name in then) && [token, page, offset, 'before'].includes(name));
  return { hasMore: true, next: Object.fromEntries([...changed, ...dropped.map((name) => [name, undefined])]) };
}

/** For a link such as `/pages/2`, which is this operation's path with other values. */
function followPath(operation: Operation, here: URL, there: URL): Pick<Paging, 'next'> {
  const base = here.pathname
    .split('/')
    .slice(0, 1 - operation.path.split('/').length)
    .join('/');
  if (there.origin !== here.origin || !there.pathname.startsWith(`${base}/`) || there.pathname.length > LONGEST_PATH)
    return {};
  const [now, then] = [here, there].map(({ pathname }) => matchPath(operation, pathname.slice(base.length), false));
  const changed = Object.entries(then ?? {}).filter(([name, value]) => now && value !== now[name]);
  return changed.length > 0 ? { next: Object.fromEntries(changed) } : {};
}

/** Addresses by relation (RFC 8288). A link with an anchor speaks of another resource. */
function parseLinks(header: string | undefined): Map<string, string> {
  try {
    const links = header ? LinkHeader.parse(header).refs.filter(({ rel, anchor }) => rel && !anchor) : [];
    return new Map(links.reverse().map(({ rel, uri }) => [rel.toLowerCase(), uri]));
  } catch {
    // The model still sees the header itself.
    return new Map();
  }
}

function followToken({ response, operation, args }: Page, members: ReadonlyMap<string, unknown>): Paging | undefined {
  const { token: name } = findPagingArguments(operation);
  const argument = name && operation.arguments[name];
  if (!name || !argument) return undefined;
  const plain = toPlainName(argument.wireName ?? name);
  const keys = [`next${plain}`, ...(LEADS_ON.test(plain) ? [plain] : []), 'nextcursor', 'nextpagetoken'];
  const token = keys.map((key) => members.get(key)).find(Boolean) ?? getHeader(response, 'x-next-cursor');
  if ((typeof token !== 'string' && typeof token !== 'number') || token === '') {
    // These two conventions leave the token out of the last page.
    const isLast = keys.some((key) => members.has(key)) || plain === 'continue' || plain === 'pagetoken';
    return isLast && members.size > 0 ? { hasMore: false } : undefined;
  }
  // A feed's last page may give a token too, from which to ask again later.
  if (members.get('hasmore') === false || String(token) === String(args[name])) return { hasMore: false };
  if (String(token).length > LONGEST_TOKEN) return { hasMore: true };
  return { hasMore: true, next: { [name]: convertText(String(token), argument.schema) } };
}

/** `has_more`, after which an API such as Stripe's goes on from the id of the last row. */
function followFlag({ operation, args, data }: Page, members: ReadonlyMap<string, unknown>): Paging | undefined {
  const hasMore = members.get('hasmore') ?? members.get('hasnextpage');
  if (typeof hasMore !== 'boolean') return undefined;
  const { lastId } = findPagingArguments(operation);
  const last = findRows(data)?.at(-1);
  // Going backwards, the flag speaks of earlier rows.
  const goesBack = Object.keys(args).some((name) => /before(id)?$/.test(toPlainName(name)));
  const id = hasMore && !goesBack && isObject(last) ? last.id : undefined;
  const isId = typeof id === 'number' || (typeof id === 'string' && id.length <= LONGEST_TOKEN);
  return lastId && isId ? { hasMore, next: { [lastId]: id } } : { hasMore };
}

function followTotal({ operation, args }: Page, total?: number, rows?: number): Paging | undefined {
  if (total === undefined || rows === undefined) return undefined;
  if (rows === 0 || rows >= total) return { hasMore: false };
  const { token, page, offset, size } = findPagingArguments(operation);
  if (offset && !(page && args[page] !== undefined)) {
    const next = Number(args[offset] ?? 0) + rows;
    return next < total ? { hasMore: true, next: { [offset]: next } } : { hasMore: false };
  }
  if (!page) return token && args[token] !== undefined ? undefined : { hasMore: true };

  const first = findFirstPage(operation) ?? 1;
  const earlier = Math.max(0, Number(args[page] ?? first) - first);
  const asked = Number((size && args[size]) ?? rows);
  if ((earlier + 1) * rows >= total || earlier * asked + rows === total) return { hasMore: false };
  // A server may give fewer rows than were asked for. With their true number, the last page can be recognised.
  const trueSize = size && earlier === 0 ? { [size]: rows } : {};
  return { hasMore: true, next: { [page]: first + earlier + 1, ...trueSize } };
}

function findTotal(page: Page, members: ReadonlyMap<string, unknown>, rows?: number): number | undefined {
  const { response, operation, args } = page;
  const inRange = /^(?!bytes)\S+\/(\d+)$|^(?!bytes)\w+ \S+\/(\d+)$/.exec(getHeader(response, 'content-range') ?? '');
  const inHeader = TOTAL_HEADERS.map((name) => getHeader(response, name)).find(Boolean) ?? inRange?.findLast(Boolean);
  if (inHeader && /^\d{1,15}$/.test(inHeader)) return Number(inHeader);
  if (rows === undefined) return undefined;
  const remaining = members.get('remainingitemcount');
  const isFirstPage = !args[findPagingArguments(operation).token ?? ''];
  if (typeof remaining === 'number' && isFirstPage) return rows + remaining;
  const [, total] = [...members].find(([name]) => TOTAL.test(name)) ?? [];
  return typeof total === 'number' && Number.isInteger(total) && total >= rows ? total : undefined;
}

/** The rows are the answer itself, or its one list. */
function findRows(data: unknown): readonly unknown[] | undefined {
  if (Array.isArray(data)) return data;
  const [list, another] = listEnvelope(data)
    .map(([, member]) => member)
    .filter(Array.isArray);
  return another ? undefined : list;
}

/** The members of an answer and of its holders of paging, by plain name. */
function listMembers(data: unknown): Map<string, unknown> {
  const own = listEnvelope(data);
  return new Map([...own.flatMap(([name, member]) => (HOLDER.test(name) ? listEnvelope(member) : [])), ...own]);
}

function listEnvelope(value: unknown): [string, unknown][] {
  if (!isObject(value)) return [];
  const keys = Object.keys(value);
  return keys.length > MOST_MEMBERS ? [] : keys.map((key) => [toPlainName(key), value[key]]);
}

function toPlainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}
