/** The scripted agent. It follows one rule on every server: it uses no name that the server has not shown it. */
import assert from 'node:assert';
import type { Session } from '../sessions.js';
import { type Api, type Job, type Need, REPO } from './jobs.js';

/** An operation as the spec has it. The agent takes only `summary` from here, for a second search. */
export interface Operation extends Need {
  readonly method: string;
  readonly path: string;
  readonly summary: string;
}

/** Calls a tool, and gives the text that the model would see. */
export type Ask = (tool: string, args: object) => Promise<string>;

/** How one server is used. */
export interface Server {
  readonly name: string;
  readonly session: Session;
  /** The operation's entry, on a server that lists them all as tools. */
  findListed?(operation: Operation): string;
  /** Gives the matches, a text for each. */
  search?(ask: Ask, query: string, count: number): Promise<string[]>;
  /** The ways to learn more of a match, to be tried in this order. */
  describe(ask: Ask, operation: Operation, match: string): (() => Promise<string>)[];
  /** Gives the whole answer. */
  call(ask: Ask, operation: Operation, args: object, body?: object): Promise<unknown>;
  /** Runs `code`, in which `api` is an `Api`, and gives what it returns. */
  runScript?(ask: Ask, code: string, operations: Operation[]): Promise<unknown>;
}

/** What reached the model at once. Steps of discovery have a `key`, since one conversation would not repeat them. */
export interface Step {
  readonly bytes: number;
  readonly key?: string;
}

export interface Attempt {
  readonly answer: unknown;
  readonly steps: Step[];
}

export const PAGE_SIZE = 50;
export const FEW_MATCHES = 5;
const MANY_MATCHES = 50;

/** The instructions and the tools, as a client hands them to a model. */
export function countOpeningBytes({ instructions = '', definitions }: Session) {
  const tools = definitions.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return Buffer.byteLength(instructions + JSON.stringify(tools));
}

/** As a key, a parameter or a placeholder. A word in a sentence or in a path does not count. */
const declares = (text: string, name: string) => new RegExp(`(?<![\\w/])${name}(?=[?:,;}"\`)\\\\[])`).test(text);

/** Does a job in a new conversation, either with a script or by reading each answer. */
export async function attempt(
  server: Server,
  job: Job,
  operations: Operation[],
  isScripted: boolean,
): Promise<Attempt> {
  const steps: Step[] = [];
  const seen = new Map<string, string>();

  async function ask(tool: string, args: object, key?: string) {
    const { isError, content } = await server.session.call(tool, args);
    const text = content.map((block) => block.text).join('');
    assert(!isError, `${server.name}, ${tool} ${JSON.stringify(args)}: ${text}`);
    steps.push({ bytes: Buffer.byteLength(text), key });
    return text;
  }

  async function askOnce(tool: string, args: object) {
    const key = tool + JSON.stringify(args);
    if (!seen.has(key)) seen.set(key, await ask(tool, args, key));
    return seen.get(key);
  }

  for (const operation of operations) await discover(server, askOnce, operation, isScripted);
  const answer = isScripted
    ? await server.runScript(ask, `(${job.solve})(api, ${JSON.stringify(REPO)})`, operations)
    : await job.solve(callDirectly(server, ask, operations), REPO);
  return { answer, steps };
}

/** Learns what the job needs of an operation and no more. */
async function discover(server: Server, ask: Ask, operation: Operation, isScripted: boolean) {
  const { args, body = [], fields = [], isPaged } = operation;
  let shown = server.findListed?.(operation) ?? (await find(server, ask, operation));
  const needed = [...args, ...body, ...(isPaged ? ['page', 'limit'] : []), ...(isScripted ? fields : [])];
  const listMissing = () => needed.filter((name) => !declares(shown, name));
  for (const describe of server.describe(ask, operation, shown)) {
    if (listMissing().length > 0) shown += await describe();
  }
  assert.deepEqual(listMissing(), [], `${server.name} never shows these of ${operation.operation}.`);
}

async function find(server: Server, ask: Ask, { operation, query, summary }: Operation) {
  const searches = [
    [query, FEW_MATCHES],
    [summary, FEW_MATCHES],
    [summary, MANY_MATCHES],
  ] as const;
  for (const [words, count] of searches) {
    const match = (await server.search(ask, words, count)).find((text) => new RegExp(`\\b${operation}\\b`).test(text));
    if (match) return match;
  }
  throw new Error(`${server.name} does not find ${operation}.`);
}

/** A job gets only the arguments and fields that it has declared, so it cannot need more than a script must learn. */
function callDirectly(server: Server, ask: Ask, operations: Operation[]): Api {
  async function call(name: string, args = {}, body?: object) {
    const operation = operations.find((one) => one.operation === name);
    const declared = [...operation.args, ...(operation.body ?? []), 'page', 'limit'];
    for (const key of Object.keys({ ...args, ...body })) assert(declared.includes(key), `${name} lacks ${key}`);
    return JSON.parse(JSON.stringify(await server.call(ask, operation, args, body), operation.fields ?? []));
  }
  async function all(name: string, args: object, page = 1) {
    const rows = await call(name, { ...args, page, limit: PAGE_SIZE });
    return rows.length < PAGE_SIZE ? rows : [...rows, ...(await all(name, args, page + 1))];
  }
  return { call, all };
}
