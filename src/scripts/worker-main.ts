/** A worker thread that runs one script at a time, each in a new QuickJS with no way out but `tools` and `console`. */
import { readFileSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import { type JSValueHandle, QuickJS } from 'quickjs-wasi';
import { transform } from 'sucrase';
import { getMessage } from '../common/errors.js';
import { PRELUDE } from './prelude.js';
import { type Answer, type Failure, type FromWorker, LIMITS, type ToWorker } from './protocol.js';

/** Node's own types leave this global out. */
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

const FILE = 'script';
const LINE = new RegExp(`\\b${FILE}:(\\d+)`);
const LONGEST_PROBLEM = 1500;
const LONGEST_NAME = 200;

const wasm = readFileSync(new URL(import.meta.resolve('quickjs-wasi/quickjs.wasm')));
const post = (message: FromWorker): void => parentPort?.postMessage(message);

class Script {
  readonly #guest: JSValueHandle;
  #calls = 0;
  #unanswered = 0;
  #logged = 0;
  #computedMs = 0;
  #returned?: string;
  #thrown?: Failure;
  /** By promise: the errors that nothing has caught so far. */
  readonly #uncaught = new Map<number, readonly [promise: JSValueHandle, error: JSValueHandle]>();
  #isOver = false;

  constructor(
    private readonly vm: QuickJS,
    prelude: Uint8Array,
  ) {
    const expose = (name: string, handle: (...values: string[]) => void): JSValueHandle =>
      vm.newFunction(name, (...values) => {
        if (!this.#isOver && !this.#thrown) handle(...values.map((value) => value.toString()));
        return vm.undefined;
      });
    this.#guest = vm.callFunction(
      vm.evalBytecode(prelude),
      vm.undefined,
      expose('send', (id, tool, args, walk) => this.#send(Number(id), tool, args, Number(walk))),
      expose('log', (text) => this.#log(text)),
      expose('finish', (succeeded, text, stack) =>
        succeeded === 'true' ? this.#return(text) : this.#throw(text, stack),
      ),
    );
  }

  start(code: string): void {
    this.#step(() => {
      // The function begins on the script's first line, and sucrase keeps every line where it is.
      const { code: plain } = transform(`(async function () {${code}\n})`, {
        transforms: ['typescript'],
        disableESTransforms: true,
      });
      this.#callGuest('start', this.vm.evalCode(plain, FILE));
    });
  }

  answer({ id, json = 'null', code = '', message = '' }: Answer): void {
    const { vm } = this;
    this.#unanswered--;
    this.#step(() =>
      this.#callGuest('answer', vm.newNumber(id), ...[json, code, message].map((text) => vm.newString(text))),
    );
  }

  noteRejection(promise: JSValueHandle, error: JSValueHandle, isHandled: boolean): void {
    const { identity } = promise;
    for (const handle of this.#uncaught.get(identity) ?? []) handle.dispose();
    if (isHandled) this.#uncaught.delete(identity);
    // A promise's identity is its own only while it is held.
    else this.#uncaught.set(identity, [promise.dup(), error.dup()]);
  }

  #callGuest(name: string, ...values: JSValueHandle[]): void {
    this.#guest.getProp(name).consume((method) => this.vm.callFunction(method, this.vm.undefined, ...values).dispose());
    for (const value of values) value.dispose();
  }

  #step(work: () => void): void {
    if (this.#isOver) return;
    const startedAt = performance.now();
    try {
      work();
      this.vm.executePendingJobs();
      // An error in code that nobody awaited, such as `main()` or a `forEach`, must not pass for success.
      const [uncaught] = this.#unanswered === 0 ? this.#uncaught.values() : [];
      if (uncaught) this.#callGuest('fail', uncaught[1].dup());
    } catch (error) {
      const place = /\((\d+):\d+\)$/.exec(getMessage(error));
      const problem =
        error instanceof Error ? `${error.name}: ${error.message.slice(0, place?.index).trim()}` : String(error);
      this.#throw(problem, place ? `${FILE}:${place[1]}` : error instanceof Error ? error.stack : undefined);
    }
    this.#computedMs += performance.now() - startedAt;
    if (this.#thrown) this.#end(this.#thrown);
    // Calls that nobody awaited are seen through, so that a result never hides a write that is still on its way.
    else if (this.#unanswered > 0 && !this.#isOver) post({ type: 'idle', computedMs: this.#computedMs });
    else if (this.#returned !== undefined) this.#end({ type: 'returned', json: this.#returned || undefined });
    else this.#fail('It waits for a promise that nothing will settle. There are no timers.');
  }

  #send(id: number, tool = '', args = '', walk: number): void {
    this.#unanswered++;
    if (++this.#calls > LIMITS.calls)
      this.#fail(`It made more than ${LIMITS.calls} calls. Narrow the job, or ask for larger pages.`);
    else if (args.length > LIMITS.valueCharacters) this.#fail('The arguments of one call are larger than 1 MiB.');
    else post({ type: 'call', id, tool: tool.slice(0, LONGEST_NAME), args, walk });
  }

  #log(text = ''): void {
    this.#logged += text.length + 1;
    if (this.#logged > LIMITS.logCharacters)
      this.#fail(`It logged more than ${LIMITS.logCharacters} characters. Log less.`);
    else post({ type: 'log', text });
  }

  #return(json = ''): void {
    if (json.length > LIMITS.valueCharacters) this.#fail('It returned more than 1 MiB. Return only what you need.');
    else this.#returned = json;
  }

  /** The script's own error, which is told once its code has stopped. */
  #throw(problem = '', stack = ''): void {
    const line = LINE.exec(stack)?.[1];
    this.#thrown ??= {
      type: 'failed',
      problem: problem.slice(0, LONGEST_PROBLEM),
      line: line === undefined ? undefined : Number(line),
      hasStopped: true,
    };
  }

  /** A limit, which is told at once, since the script may never stop by itself. */
  #fail(problem: string): void {
    this.#end({ type: 'failed', problem, hasStopped: false });
  }

  #end(message: FromWorker): void {
    if (!this.#isOver) post(message);
    this.#isOver = true;
  }
}

const engine = await WebAssembly.compile(wasm);
let prelude: Uint8Array | undefined;
let script: Script | undefined;

async function prepareScript(): Promise<Script> {
  const vm = await QuickJS.create({
    wasm: engine,
    memoryLimit: LIMITS.memoryBytes,
    timezoneOffset: 0,
    onUnhandledRejection: (promise: JSValueHandle, error: JSValueHandle, isHandled: boolean) =>
      script?.noteRejection(promise, error, isHandled),
  });
  // Bytecode loads ten times as fast as source. A snapshot is no faster, and would repeat Math.random in every script.
  prelude ??= vm.compile(PRELUDE, 'prelude');
  return new Script(vm, prelude);
}

let next = prepareScript();

parentPort?.on('message', async (message: ToWorker) => {
  if (message.type === 'answer') return script?.answer(message);
  script = await next;
  script.start(message.code);
  // Made while the server answers, so that the next script need not wait for it.
  next = prepareScript();
});
