/** The `taskmarket` CLI, as far as specgate uses it. It pays the stand-in API, and signs nothing. */
import { randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import { getMessage } from '../../common/errors.js';
import { isObject, type JsonObject } from '../../common/json.js';
import type { Fetch } from '../../http/connection.js';
import type { ProgramOutput, RunProgram } from '../../tools/overlay.js';
import { objectIn } from '../stand-in.js';
import { OPTIONS, parseWrite, type Write } from './cli-writes.js';
import { KEY_HEADER, offerFor, PAYMENT_HEADER } from './payment.js';
import { READER_HEADER } from './views.js';

const VERSION = '1.49.0';
const ORIGIN = 'https://taskmarket.sandbox.invalid';

const printed = (line: string): ProgramOutput => ({ exitCode: 0, stdout: `${line}\n`, stderr: '' });
const failed = (line: string): ProgramOutput => ({ exitCode: 1, stdout: '', stderr: `${line}\n` });
const success = (data: unknown, more?: JsonObject): ProgramOutput =>
  printed(JSON.stringify({ ok: true, data, ...more }));
const failure = (error: string, more?: JsonObject): ProgramOutput =>
  failed(JSON.stringify({ ok: false, error, ...more }));

export function createCli(api: Fetch, wallet: string): RunProgram {
  async function read(path: string): Promise<ProgramOutput> {
    const answer = await api(ORIGIN + path, { headers: { [READER_HEADER]: wallet } });
    if (!answer.ok) return refused(`GET ${path} failed`, answer);
    const data = await answer.json();
    return data === null ? failure('Task not found') : success(data);
  }

  async function pay({ path, body, price, report }: Write, idempotencyKey: string): Promise<ProgramOutput> {
    const post = (headers?: Record<string, string>): Promise<Response> =>
      api(ORIGIN + path, {
        method: 'POST',
        body: JSON.stringify(body),
        headers: { [KEY_HEADER]: idempotencyKey, ...headers },
      });
    const challenge = await post();
    if (challenge.status !== 402) return refused(`POST ${path} failed`, challenge, { idempotencyKey });
    const authorization = { from: wallet, to: offerFor(price).payTo, value: price };
    const answer = await post({ [PAYMENT_HEADER]: btoa(JSON.stringify({ payload: { authorization } })) });
    if (!answer.ok) return refused(`POST ${path} failed after payment`, answer, { idempotencyKey });
    return success(report(objectIn(await answer.text())), { idempotencyKey });
  }

  async function run(argv: readonly string[], key: string): Promise<ProgramOutput> {
    const { values, positionals } = parseArgs({ args: [...argv], options: OPTIONS, allowPositionals: true });
    const command = positionals.slice(0, 2).join(' ');
    const taskId = positionals[2];
    if (values.version) return printed(VERSION);
    if (command === 'address') return success({ address: wallet });
    if (command === 'legal status') return success({ accepted: false, enforcementEnabled: false, status: 'draft' });
    if (command === 'inbox') return read(`/api/agents/inbox?address=${wallet}`);
    if (command === 'task get') return read(`/api/tasks/${taskId}`);
    if (command === 'task submissions') return read(`/api/tasks/${taskId}/submissions`);
    const write = parseWrite(command, values, taskId);
    return write ? pay(write, key) : failed(`error: unknown command '${command}'`);
  }

  return (argv, env) =>
    run(argv, env.TASKMARKET_IDEMPOTENCY_KEY ?? randomUUID()).catch((error: unknown) =>
      isObject(error) && error.code === 'ERR_PARSE_ARGS_UNKNOWN_OPTION'
        ? failed(`error: unknown option (${getMessage(error)})`)
        : failure(getMessage(error)),
    );
}

async function refused(what: string, answer: Response, more?: JsonObject): Promise<ProgramOutput> {
  const { status } = answer;
  const text = await answer.text();
  const { taskmarket } = objectIn(text);
  return failure(`${what} (${status}): ${text}`, {
    status,
    ...more,
    ...(isObject(taskmarket) && { ...taskmarket, pending: false }),
  });
}
