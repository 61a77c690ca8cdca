/** One run of a script. Each call that it makes is an ordinary `invoke`, and nothing is ever replayed. */
import type { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { CallError, getMessage } from '../common/errors.js';
import { parseJson, stringifyJson } from '../common/exact-json.js';
import { isDeeperThan, isObject, type JsonObject } from '../common/json.js';
import { suggestion } from '../common/suggest.js';
import { clip } from '../common/text.js';
import { holdsMask } from '../privacy/redactor.js';
import { Media } from '../results/media.js';
import type { RegisteredTool, Registry } from '../tools/registry.js';
import type { CallContext, ToolOutput } from '../tools/tool.js';
import { Countdown } from './countdown.js';
import { type Answer, type FromWorker, LIMITS, type ScriptCall, type ToWorker } from './protocol.js';
import { releaseWorker, takeWorker } from './workers.js';
import { classifyFailure, listWrites, type Write } from './writes.js';

export interface ScriptHost {
  readonly registry: Registry;
  /** The listed tool and the arguments with which a model makes this call itself. */
  toDirectCall(tool: RegisteredTool, args: unknown): JsonObject;
}

/** Without a `code`, the script has returned. */
interface Ending {
  readonly code?: CallError['code'];
  readonly message?: string;
  readonly json?: string;
  readonly callToMake?: JsonObject;
}

const MOST_NOTICES = 10;
const DEEPEST_ARGUMENTS = 64;
const LONGEST_CALL_TO_MAKE = 8000;

export async function runScript(code: string, context: CallContext, host: ScriptHost): Promise<unknown> {
  return new ScriptRun(takeWorker(context.caller.id), context, host).run(code);
}

class ScriptRun {
  readonly #logs: string[] = [];
  readonly #writes: Write[] = [];
  readonly #notices = new Set<string>();
  /** The calls that have begun, less those that wait for a person. */
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #inTurn = pLimit(LIMITS.callsAtOnce);
  readonly #stop = new AbortController();
  readonly #compute = new Countdown(LIMITS.computeMs, () =>
    this.#fail(`It computed for more than ${LIMITS.computeMs / 1000} seconds.`),
  );
  readonly #total = new Countdown(LIMITS.totalMs, () =>
    this.#fail(`It ran for more than ${LIMITS.totalMs / 1000} seconds. Do less in one script.`),
  );
  /** The messages that the worker has not finished with, and the questions that a person has not answered. */
  #messagesOpen = 0;
  #questionsOpen = 0;
  #end: (ending: Ending) => void = () => {};

  constructor(
    private readonly worker: Worker,
    private readonly context: CallContext,
    private readonly host: ScriptHost,
  ) {}

  async run(code: string): Promise<unknown> {
    const { worker, context } = this;
    const receive = (message: FromWorker): void => this.#receive(message);
    const crash = (error: unknown): void => this.#fail(`Its engine stopped: ${getMessage(error)}.`);
    const cancel = (): void => this.#end({ code: 'CANCELLED', message: 'The client cancelled.' });
    const ending = await new Promise<Ending>((resolve) => {
      this.#end = (value) => {
        this.#stop.abort();
        resolve(value);
      };
      worker.on('message', receive).on('error', crash);
      context.signal?.addEventListener('abort', cancel);
      this.#post({ type: 'run', code });
    });
    worker.off('message', receive).off('error', crash);
    context.signal?.removeEventListener('abort', cancel);
    this.#setClocks();
    releaseWorker(worker, ending.code === undefined);
    // A write that has begun runs to its end, and the result must say how that was.
    await Promise.allSettled(this.#underWay);
    return this.#report(ending);
  }

  #post(message: ToWorker): void {
    if (this.#stop.signal.aborted) return;
    this.#messagesOpen++;
    this.#setClocks();
    this.worker.postMessage(message);
  }

  #setClocks(): void {
    const isLive = !this.#stop.signal.aborted;
    this.#compute.setRunning(isLive && this.#messagesOpen > 0);
    this.#total.setRunning(isLive && this.#questionsOpen === 0);
  }

  #receive(message: FromWorker): void {
    switch (message.type) {
      case 'idle':
        this.#messagesOpen--;
        this.#setClocks();
        break;
      case 'log':
        this.#logs.push(message.text);
        break;
      case 'call':
        void this.#inTurn(() => this.#answer(message));
        break;
      case 'returned':
        this.#end({ json: message.json });
        break;
      case 'failed':
        this.#fail(`${message.line ? `Line ${message.line}: ` : ''}${message.problem}${this.#advise(message.problem)}`);
    }
  }

  #fail(message: string): void {
    this.#end({ code: 'SCRIPT_FAILED', message });
  }

  #advise(problem: string): string {
    if (problem.includes('out of memory')) return `. A script has ${LIMITS.memoryBytes / 2 ** 20} MiB.`;
    const name = /^ReferenceError: '?(\w+)'? is not defined/.exec(problem)?.[1];
    if (name === undefined) return '';
    const known = this.host.registry.tools
      .filter((tool) => this.context.canUse(tool.name))
      .map((tool) => `tools.${tool.name}`);
    const nearest = suggestion(name, ['tools', 'console']) || (name.length > 6 && suggestion(`tools.${name}`, known));
    return `.${nearest || ' A script has only tools, console and the language itself.'}`;
  }

  async #answer(call: ScriptCall): Promise<void> {
    if (this.#stop.signal.aborted) return;
    const answer = await this.#makeCall(call).then(
      (value): Answer => ({ id: call.id, json: stringifyJson(value ?? null) }),
      (error): Answer => ({
        id: call.id,
        code: error instanceof CallError ? error.code : 'INVALID_ARGUMENTS',
        message: getMessage(error),
      }),
    );
    this.#post({ type: 'answer', ...answer });
  }

  async #makeCall({ tool: name, args: json, isPaging }: ScriptCall): Promise<unknown> {
    const tool = this.host.registry.find(name);
    const args = parseJson(json);
    if (isDeeperThan(DEEPEST_ARGUMENTS, args)) throw new Error('The arguments are nested too deeply.');
    if (tool?.definition.delegates)
      throw new CallError('UNKNOWN_TOOL', `A script cannot call ${name}. Call an operation by its name.`);
    if (isPaging && tool && tool.definition.effect !== 'read')
      throw new Error(`${name} writes, so it has no pages. Nothing was sent.`);

    const output = await this.#invoke(name, tool, args);
    for (const notice of output.notices) if (!holdsMask(notice)) this.#notices.add(`${name}: ${notice}`);
    const { data, nextPage, hasMore = nextPage !== undefined } = output;
    if (!isPaging) {
      if (hasMore)
        this.#notices.add(`${name} has more pages than the script read. tools.${name}.all(args) reads them all.`);
      return data instanceof Media ? { mediaType: data.mediaType, bytes: data.bytes.length } : data;
    }
    if (hasMore && !nextPage)
      throw new CallError('UPSTREAM_ERROR', `${name} has more rows, and no known way to ask for them.`);
    return { rows: findRows(data, name, tool?.definition.result?.list?.at), next: nextPage };
  }

  #invoke(name: string, tool: RegisteredTool | undefined, args: unknown): Promise<ToolOutput> {
    const onQuestion = (answered: Promise<unknown>): void => {
      // Once the script has ended, the signal keeps this call from being sent whatever the person says.
      this.#underWay.delete(recorded);
      this.#questionsOpen++;
      this.#setClocks();
      const resume = (): void => {
        this.#underWay.add(recorded);
        this.#questionsOpen--;
        this.#setClocks();
      };
      answered.then(resume, resume);
    };
    const invoked = this.context.invoke(name, args, { signal: this.#stop.signal, onQuestion });
    const record = (outcome: Write['outcome']): unknown =>
      tool && tool.definition.effect !== 'read' && this.#writes.push({ tool, args, outcome });
    const recorded: Promise<unknown> = invoked.then(
      () => record('made'),
      (error: CallError) => {
        record(classifyFailure(error));
        // A script may not catch these and carry on.
        if (error.code === 'CANCELLED') this.#end(error);
        if (error.code === 'APPROVAL_REQUIRED' && tool) this.#endForApproval(tool, args, error);
      },
    );
    this.#underWay.add(recorded);
    return invoked;
  }

  #endForApproval(tool: RegisteredTool, args: unknown, { code, message }: CallError): void {
    const isShort = stringifyJson(args).length <= LONGEST_CALL_TO_MAKE;
    this.#end({
      code,
      message: `The script stopped at a call of ${tool.name}. Do not run the script again. Make that one call directly, as "callToMake" gives it. ${message}`,
      callToMake: this.host.toDirectCall(tool, isShort ? args : '(too long to repeat here)'),
    });
  }

  #report({ code, message = '', json, callToMake }: Ending): unknown {
    const notices = [...this.#notices].slice(0, MOST_NOTICES);
    const [writesMade, writesUnknown, writesFailed] = (['made', 'unknown', 'failed'] as const).map((outcome) =>
      listWrites(this.#writes, outcome),
    );
    const logs = this.#logs;
    if (code) {
      const hasWritten = this.#writes.some(({ outcome }) => outcome !== 'failed');
      const state = hasWritten ? 'The writes below are not undone, so do not repeat them.' : 'It wrote nothing.';
      throw new CallError(
        code,
        `${message}\n${state}`,
        undefined,
        withoutEmpty({ notices, callToMake, writesMade, writesUnknown, logs }),
      );
    }
    for (const notice of notices) this.context.notice(notice);
    if (json === undefined && logs.length === 0 && this.#writes.length === 0) {
      this.context.notice('The script returned nothing. Give the body of a function, and end it with return.');
    }
    // A script that catches an error may pass over it in silence.
    return {
      ...withoutEmpty({ writesUnknown, writesFailed }),
      result: json === undefined ? null : parseJson(json),
      ...withoutEmpty({ logs }),
    };
  }
}

/** The answer itself, the list that the overlay declares, or the answer's one list. */
function findRows(data: unknown, name: string, declared?: string): unknown[] {
  const lists = isObject(data)
    ? (declared ? [data[declared]] : Object.values(data)).filter(Array.isArray)
    : [data].filter(Array.isArray);
  const [rows, another] = lists.length > 1 ? lists.filter(({ length }) => length > 0) : lists;
  if (lists.length > 0 && !another) return rows ?? [];
  throw new Error(`${clip(name, 80)} gives no one list of rows. Call it without .all.`);
}

function withoutEmpty(values: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value !== undefined)),
  );
}
