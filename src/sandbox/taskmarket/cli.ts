/** The `taskmarket` CLI, as far as specgate uses it. It pays the stand-in API, and signs nothing. */
import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { getMessage } from '../../common/errors.js';
import { splitFieldPath, valuesAt } from '../../common/field-path.js';
import { isObject, type JsonObject } from '../../common/json.js';
import type { Fetch } from '../../http/connection.js';
import type { ProgramOutput, RunProgram } from '../../tools/overlay.js';
import { objectIn } from '../stand-in.js';
import { type Flags, OPTIONS, parseWrite, SIGNATURE } from './cli-writes.js';
import { describeFile } from './deliveries.js';
import { KEY_HEADER, PAYMENT_HEADER } from './payment.js';
import { READER_HEADER } from './views.js';

const VERSION = '1.49.0';
const ORIGIN = 'https://taskmarket.sandbox.invalid';

const printed = (line: string): ProgramOutput => ({ exitCode: 0, stdout: `${line}\n`, stderr: '' });
const failed = (line: string): ProgramOutput => ({ exitCode: 1, stdout: '', stderr: `${line}\n` });
const success = (data: unknown, more?: JsonObject): ProgramOutput =>
  printed(JSON.stringify({ ok: true, data, ...more }));

/** The API's refusal, with what the CLI prints of it. */
class ApiError extends Error {
  constructor(
    message: string,
    readonly fields: JsonObject,
  ) {
    super(message);
  }
}

export function createCli(api: Fetch, storage: Fetch, wallet: string): RunProgram {
  async function read(path: string): Promise<unknown> {
    const answer = await api(ORIGIN + path, { headers: { [READER_HEADER]: wallet } });
    const data = await requireOk(`GET ${path} failed`, answer);
    if (data === 'null') throw new Error('Task not found');
    return JSON.parse(data);
  }

  /** It pays whatever it is asked, except a stake, which takes a flag that specgate never gives. */
  async function post(path: string, body: JsonObject, idempotencyKey: string): Promise<JsonObject> {
    const send = (more?: Record<string, string>): Promise<Response> =>
      api(ORIGIN + path, {
        method: 'POST',
        body: JSON.stringify(body),
        headers: { [KEY_HEADER]: idempotencyKey, ...more },
      });
    const first = await send();
    if (first.status !== 402 || path.endsWith('/claim')) {
      return objectIn(await requireOk(`POST ${path} failed`, first, { idempotencyKey }));
    }
    const offer = await first.json();
    const [value, to] = ['amount', 'payTo'].map((field) => valuesAt(offer, splitFieldPath(`accepts[].${field}`))[0]);
    const payment = btoa(JSON.stringify({ payload: { authorization: { from: wallet, to, value } } }));
    const second = await send({ [PAYMENT_HEADER]: payment });
    return objectIn(await requireOk(`POST ${path} failed after payment`, second, { idempotencyKey }));
  }

  /** The given key goes to the upload links, so the submission itself is unprotected. */
  async function submit(taskId: string, { file: paths = [], role }: Flags, key: string): Promise<ProgramOutput> {
    const route = `/api/tasks/${taskId}/submissions`;
    const signed = { taskId, workerAddress: wallet, signature: SIGNATURE };
    const artifacts = [];
    for (const path of paths) {
      const body = await readFile(path);
      const file = { ...describeFile(basename(path), body), role: role ?? 'attachment' };
      const { uploadUrl, artifactKey } = await post(`${route}/request-upload-url`, { ...signed, ...file }, key);
      await storage(String(uploadUrl), { method: 'PUT', body });
      artifacts.push({ artifactKey, ...file });
    }
    const idempotencyKey = randomUUID();
    const { submissionId } = await post(`${route}/from-keys`, { ...signed, artifacts }, idempotencyKey);
    return success({ submissionId }, { idempotencyKey });
  }

  async function download(taskId: string, { submission, artifact, output = '' }: Flags): Promise<ProgramOutput> {
    const body = { taskId, submissionId: submission, artifactId: artifact, deviceId: wallet, apiToken: 'sandbox' };
    const { presignedUrl } = await post(`/api/tasks/${taskId}/submissions/${submission}/preview`, body, randomUUID());
    await writeFile(output, Buffer.from(await (await storage(String(presignedUrl), {})).arrayBuffer()));
    return success({ savedTo: output });
  }

  async function run(argv: readonly string[], idempotencyKey: string): Promise<ProgramOutput> {
    const { values: flags, positionals } = parseArgs({ args: [...argv], options: OPTIONS, allowPositionals: true });
    const command = positionals.slice(0, 2).join(' ');
    const taskId = positionals[2] ?? '';
    if (flags.version) return printed(VERSION);
    switch (command) {
      case 'address':
        return success({ address: wallet });
      case 'legal status':
        return success({ accepted: false, enforcementEnabled: false, status: 'draft' });
      case 'inbox': {
        const tasks = await read(`/api/agents/inbox?address=${wallet}`);
        return success(Object.assign({ pendingBids: await read('/api/bids/my') }, tasks));
      }
      case 'task my-submissions':
        return success(await read(`/api/submissions/mine?workerAddress=${wallet}`));
      case 'task get':
        return success(await read(`/api/tasks/${taskId}`));
      case 'task submissions':
      case 'task pitches':
      case 'task proofs':
        return success(await read(`/api/tasks/${taskId}/${positionals[1]}`));
      case 'task submit':
        return submit(taskId, flags, idempotencyKey);
      case 'task download':
        return download(taskId, flags);
    }
    const write = parseWrite(command, flags, taskId, wallet);
    if (!write) return failed(`error: unknown command '${command}'`);
    return success(write.report(await post(write.path, write.body, idempotencyKey)), { idempotencyKey });
  }

  return (argv, env) =>
    run(argv, env.TASKMARKET_IDEMPOTENCY_KEY ?? randomUUID()).catch((error: unknown) =>
      isObject(error) && error.code === 'ERR_PARSE_ARGS_UNKNOWN_OPTION'
        ? failed(`error: unknown option (${getMessage(error)})`)
        : failed(
            JSON.stringify({ ok: false, error: getMessage(error), ...(error instanceof ApiError && error.fields) }),
          ),
    );
}

async function requireOk(what: string, answer: Response, more?: JsonObject): Promise<string> {
  const { ok, status } = answer;
  const text = await answer.text();
  if (ok) return text;
  const { taskmarket } = objectIn(text);
  const reason = isObject(taskmarket) && { ...taskmarket, pending: false };
  throw new ApiError(`${what} (${status}): ${text}`, { status, ...more, ...reason });
}
