/**
 * The one road of every call, from any transport, to a generated or a hand-written tool:
 * exposed? -> repair and validate -> pin arguments -> policy -> request -> redact -> fit to size -> audit
 */

import type { AuditEvent } from '../audit/audit-log.js';
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { clip } from '../common/text.js';
import { requireApproval } from '../policy/approval.js';
import { holdsMask, type Redactor, untrustedNotices } from '../privacy/redactor.js';
import { Media, presentMedia } from '../results/media.js';
import { present } from '../results/present.js';
import type { Entry } from '../tools/catalogue.js';
import type { Form } from '../tools/form.js';
import { privateValuesOf } from '../tools/secrets.js';
import type { CallResult, ClientSession } from '../tools/tool-server.js';
import { Invocation, type Surroundings } from './invocation.js';

export interface Pipeline extends Surroundings {
  /** The exposed tool that a call is for, and the arguments meant for it. */
  route(name: string, given: unknown): Promise<{ entry: Entry; args: unknown }>;
  /** A name that is no tool's is a model's text, which stays out of logs. */
  isKnown(name: string): boolean;
  formOf(entry: Entry): Form;
  redactorOf(entry: Entry): Redactor;
  audit(event: AuditEvent): void;
  readonly maxResultBytes: number;
  /** A success is shown exactly as the upstream gave it. */
  readonly verbatim: boolean;
  /** Said with every result and error. */
  readonly notice?: string;
}

const LONGEST_ERROR = 2000;
/** Every other code without an HTTP status is one of our own guards saying no. */
const FAILURES = /^(UPSTREAM_|CLI_FAILED|TIMEOUT|RESPONSE_TOO_LARGE|CANCELLED|OUTCOME_UNKNOWN|NOT_FOUND|INTERNAL_)/;

export async function callTool(
  pipeline: Pipeline,
  name: string,
  given: unknown,
  caller: ClientSession,
): Promise<CallResult> {
  const started = performance.now();
  const call = new Invocation(pipeline, caller.progress);
  let tool = pipeline.isKnown(name) ? name : '(unknown)';
  let failure: CallError | undefined;
  let result: CallResult;
  try {
    const { entry, args } = await pipeline.route(name, given);
    tool = entry.name;
    result = await travel(pipeline, entry, args, caller, call);
  } catch (error) {
    failure = asCallError(error);
    const text = `${failure.code}: ${clip(call.redactor.message(failure.message), LONGEST_ERROR)}`;
    result = {
      content: [{ type: 'text', text: pipeline.notice ? `${text}\n${pipeline.notice}` : text }],
      isError: true,
    };
  }
  pipeline.audit({
    tool,
    outcome: !failure ? 'success' : failure.status || FAILURES.test(failure.code) ? 'error' : 'refused',
    code: failure?.code,
    status: failure?.status ?? call.status,
    durationMs: Math.round(performance.now() - started),
    ...call.payment,
  });
  return result;
}

async function travel(
  pipeline: Pipeline,
  entry: Entry,
  given: unknown,
  caller: ClientSession,
  call: Invocation,
): Promise<CallResult> {
  const { tool } = entry;
  const reads = tool.effect === 'read';
  const privateValues = privateValuesOf(entry, given);
  call.redactor = pipeline.redactorOf(entry);
  if (privateValues.length > 0) call.redactor = call.redactor.with(privateValues);
  if (reads) call.signal = caller.signal;
  call.nameOf = entry.nameOf;

  const form = pipeline.formOf(entry);
  if ((!reads || tool.previews) && holdsMask(given)) throw maskedValue();
  const { args, view } = (await form.load())(given);

  const summary = tool.check && (await tool.check(args, call));
  if (entry.verdict.decision === 'ask') {
    const request = { tool: entry.prefixedName, target: entry.mount.baseUrl, args, concealed: form.hidden, summary };
    await requireApproval(pipeline.state, request, caller.ask);
  }
  if (!reads && caller.signal?.aborted) throw new CallError('CANCELLED', 'The client cancelled. Nothing was sent.');

  const data = await tool.run(args, call);

  const notices = pipeline.notice ? [pipeline.notice, ...call.notices] : call.notices;
  if (data instanceof Media) return presentMedia(data, { notices, maxBytes: pipeline.maxResultBytes });
  const redacted = pipeline.verbatim
    ? { value: data, notices: untrustedNotices(data, tool.result) }
    : call.redactor.data(data, tool.result);
  const next = tool.result?.nextPage?.(args, redacted.value);

  return present(redacted.value, {
    layout: tool.result,
    view,
    viewArguments: form.viewArguments,
    notices: [...notices, ...redacted.notices],
    nextPage: next && shareable({ ...args, ...next }, form),
    maxBytes: pipeline.maxResultBytes,
    repeatable: reads,
    exactText: pipeline.verbatim ? call.answerText : undefined,
  });
}

/** Arguments as the model may see them and give them again. */
function shareable(args: JsonObject, { concealed }: Form): JsonObject {
  const open = Object.entries(args).filter(([name, value]) => value !== undefined && !concealed.includes(name));
  return Object.fromEntries(open.map(([name, value]) => [name, typeof value === 'bigint' ? String(value) : value]));
}

function maskedValue(): CallError {
  const cause = 'An argument holds a mask from an earlier result, which would overwrite the real value.';
  return new CallError('MASKED_VALUE', `${cause} Leave it out, or ask the user for the value. Nothing was sent.`);
}

function asCallError(error: unknown): CallError {
  if (error instanceof CallError) return error;
  if (error instanceof ConfigError) return new CallError(error.code, error.message);
  return new CallError(
    'INTERNAL_ERROR',
    `${getMessage(error)}\nIf this was a write, check its outcome before you repeat it.`,
  );
}
