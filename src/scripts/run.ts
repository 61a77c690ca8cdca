/** One run of a script. Each call that it makes is an ordinary `invoke`, and nothing is ever replayed. */
import type { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { CallError, getMessage } from '../common/errors.js';
import { parseJson, stringifyJson } from '../common/exact-json.js';
import { fingerprint } from '../common/fingerprint.js';
import { isDeeperThan, isObject, type JsonObject } from '../common/json.js';
import { suggestion } from '../common/suggest.js';
import type { Effect } from '../openapi/effect.js';
import { ApprovalRequired } from '../policy/approval.js';
import { holdsMask } from '../privacy/redactor.js';
import { describeUntrusted, isUntrustedNotice } from '../privacy/untrusted.js';
import { Media } from '../results/media.js';
import type { RegisteredTool, Registry } from '../tools/registry.js';
import type { CallContext, ToolOutput } from '../tools/tool.js';
import { Countdown } from './countdown.js';
import { type Page, PageWalk, ReadLists } from './pages.js';
import { type Answer, type FromWorker, LIMITS, type ScriptCall, type ToWorker } from './protocol.js';
import { type Ending, reportFailure, reportReturn } from './report.js';
import { releaseWorker, takeWorker } from './workers.js';
import { classifyFailure, type Write } from './writes.js';

export interface ScriptHost {
  readonly registry: Registry;
  /** Aborts when the server begins to stop. */
  readonly stopping: AbortSignal;
  /** The listed tool and the arguments with which a model makes this call itself. */
  toDirectCall(tool: RegisteredTool, args: unknown): JsonObject;
}

const MOST_NOTICES = 10;
const DEEPEST_ARGUMENTS = 64;
const LONGEST_CALL_TO_MAKE = 8000;
const CANCELLED: Ending = { code: 'CANCELLED', message: 'The client cancelled the script.' };

export async function runScript(
  code: string,
  effect: Effect,
  context: CallContext,
  host: ScriptHost,
): Promise<unknown> {
  // A server that stops gives reads time to finish, and begins no more writes.
  const stopping = effect === 'read' ? undefined : host.stopping;
  return new ScriptRun(takeWorker(context.caller.id), context, host).run(code, stopping);
}

class ScriptRun {
  readonly #logs: string[] = [];
  readonly #writes: Write[] = [];
  readonly #notices = new Set<string>();
  readonly #walks = new Map<number, PageWalk>();
  readonly #lists = new ReadLists();
  /** By tool and arguments: the latest such write, which settles without an error. */
  readonly #latest = new Map<string, Promise<unknown>>();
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
  #isWorkerClean = false;
  #end: (ending: Ending) => void = () => {};

  constructor(
    private readonly worker: Worker,
    private readonly context: CallContext,
    private readonly host: ScriptHost,
  ) {}

  async run(code: string, stopping?: AbortSignal): Promise<unknown> {
    const { worker, context } = this;
    const receive = (message: FromWorker): void => this.#receive(message);
    const crash = (error: unknown): void => this.#fail(`Its engine stopped: ${getMessage(error)}.`);
    const cancel = (): void => this.#end(CANCELLED);
    const stop = (): void =>
      this.#end({ code: 'CANCELLED', message: 'The server is stopping, so the script was ended.' });
    const ending = await new Promise<Ending>((resolve) => {
      this.#end = (value) => {
        this.#stop.abort();
        resolve(value);
      };
      worker.on('message', receive).on('error', crash);
      context.signal?.addEventListener('abort', cancel);
      stopping?.addEventListener('abort', stop);
      if (stopping?.aborted) stop();
      this.#post({ type: 'run', code });
    });
    worker.off('message', receive).off('error', crash);
    context.signal?.removeEventListener('abort', cancel);
    stopping?.removeEventListener('abort', stop);
    this.#setClocks();
    releaseWorker(worker, this.#isWorkerClean);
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
        // Our own clock also counts the time that messages take, which on a busy server is most of it.
        this.#compute.reset(LIMITS.computeMs - message.computedMs);
        this.#setClocks();
        break;
      case 'log':
        this.#logs.push(message.text);
        break;
      case 'call':
        void this.#inTurn(() => this.#answer(message));
        break;
      case 'returned':
        this.#isWorkerClean = true;
        this.#end({ json: message.json });
        break;
      case 'failed':
        this.#isWorkerClean = message.hasStopped && !message.problem.includes('out of memory');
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
    const known = this.host.registry.tools.map((tool) => tool.name).filter((tool) => this.context.canUse(tool));
    const nearest =
      suggestion(name, ['tools', 'console']) || (name.length > 6 && suggestion(name, known).replace('"', '"tools.'));
    return `.${nearest || ' A script has only tools, console and the language itself.'}`;
  }

  async #answer(call: ScriptCall): Promise<void> {
    if (this.#stop.signal.aborted) return;
    const answer = await this.#makeAfterEqualWrites(call).then(
      (value): Answer => ({ id: call.id, json: stringifyJson(value ?? null) }),
      (error): Answer => ({
        id: call.id,
        code: error instanceof CallError ? error.code : 'INVALID_ARGUMENTS',
        message: getMessage(error),
      }),
    );
    this.#post({ type: 'answer', ...answer });
  }

  /** Equal writes at once would share one question, whose yes is good for only one of them. */
  #makeAfterEqualWrites(call: ScriptCall): Promise<unknown> {
    if (this.host.registry.find(call.tool)?.definition.effect === 'read') return this.#makeCall(call);
    const key = fingerprint([call.tool, call.args]);
    const made = Promise.resolve(this.#latest.get(key)).then(() =>
      this.#stop.signal.aborted ? null : this.#makeCall(call),
    );
    this.#latest.set(
      key,
      made.then(
        () => {},
        () => {},
      ),
    );
    return made;
  }

  async #makeCall({ tool: name, args: json, walk }: ScriptCall): Promise<unknown> {
    const tool = this.host.registry.find(name);
    const args = parseJson(json);
    if (isDeeperThan(DEEPEST_ARGUMENTS, args)) throw new Error('The arguments are nested too deeply.');
    if (tool?.definition.delegates)
      throw new CallError('UNKNOWN_TOOL', `A script cannot call ${name}. Call an operation by its name.`);
    if (walk && tool && tool.definition.effect !== 'read')
      throw new Error(`${name} writes, so it has no pages. Nothing was sent.`);

    if (walk && tool && isObject(args)) return this.#readPage(walk, tool, args);

    const { data, nextPage, hasMore = nextPage !== undefined } = await this.#invoke(name, tool, args);
    if (tool?.definition.effect === 'read' && isObject(args)) this.#lists.notePage(tool, args, hasMore);
    return data instanceof Media ? { mediaType: data.mediaType, bytes: data.bytes.length } : data;
  }

  async #readPage(id: number, tool: RegisteredTool, args: JsonObject): Promise<Page> {
    const walk = this.#walks.get(id) ?? new PageWalk(tool);
    this.#walks.set(id, walk);
    try {
      const page = walk.read(args, await this.#invoke(tool.name, tool, args));
      if (!page.next) this.#lists.notePage(tool, args, false);
      if (page.isInDoubt)
        this.#notices.add(
          `${tool.name} does not say whether it has more rows, so .all read one page. There may be more.`,
        );
      return page;
    } catch (error) {
      if (walk.isPastTheEnd(error)) return { rows: [] };
      throw error;
    }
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
      ({ notices }) => {
        record('made');
        for (const notice of notices) if (!holdsMask(notice)) this.#notices.add(`${name}: ${notice}`);
      },
      (error: CallError) => {
        record(classifyFailure(error));
        // A script may not catch these and carry on.
        if (error.code === 'CANCELLED') this.#end(CANCELLED);
        if (error.code === 'APPROVAL_REQUIRED' && tool) this.#endForApproval(tool, args, error);
      },
    );
    this.#underWay.add(recorded);
    return invoked;
  }

  #endForApproval(tool: RegisteredTool, args: unknown, error: CallError): void {
    const { code, message } = error;
    const stopped = `The script stopped at a call of ${tool.name}. Do not run the script again.`;
    const isRefused = error instanceof ApprovalRequired && error.approval.by !== undefined;
    const isShort = stringifyJson(args).length <= LONGEST_CALL_TO_MAKE;
    this.#end({
      code,
      message: `${stopped} ${isRefused ? '' : 'Make that one call directly, as "callToMake" gives it. '}${message}`,
      callToMake: isRefused ? undefined : this.host.toDirectCall(tool, isShort ? args : '(too long to repeat here)'),
    });
  }

  #report(ending: Ending): unknown {
    const record = {
      writes: this.#writes,
      logs: this.#logs,
      notices: chooseNotices([...this.#lists.listNotices(), ...this.#notices]),
    };
    if (ending.code) throw reportFailure(ending.code, ending, record);
    for (const notice of record.notices) this.context.notice(notice);
    if (ending.json === undefined && this.#logs.length === 0 && this.#writes.length === 0) {
      this.context.notice('The script returned nothing. Give the body of a function, and end it with return.');
    }
    return reportReturn(ending, record);
  }
}

/** When there are too many, one sentence stands for all those on strangers' text, so that the warning is never lost. */
function chooseNotices(notices: readonly string[]): readonly string[] {
  if (notices.length <= MOST_NOTICES) return notices;
  const others = notices.filter((notice) => !isUntrustedNotice(notice));
  const warning = others.length < notices.length ? [describeUntrusted('the answers that the script read')] : [];
  return [...warning, ...others].slice(0, MOST_NOTICES);
}
