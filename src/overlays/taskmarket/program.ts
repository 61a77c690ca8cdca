/** Finds and runs the operator's `taskmarket` executable: no shell, few variables, and a deadline. */
import { spawn } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import untildify from 'untildify';
import which from 'which';
import { CallError, getMessage } from '../../common/errors.js';
import { toProxyUrl } from '../../http/base-url.js';
import type { Host, ProgramOutput } from '../../tools/overlay.js';

/** What it takes to find the wallet and the network. Keys, and any idempotency key of the operator's, stay behind. */
const INHERITED =
  /^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|TE?MP|TMPDIR|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;
const MOST_OUTPUT_BYTES = 16 * 1024 * 1024;

interface RunOptions {
  readonly inherited: Host['env'];
  readonly env: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

/** Each run is a Node process, so a flood of reads must queue. A payment never waits behind them. */
export const inTurn = pLimit(4);

/** Rejects, with `CLI_NOT_FOUND`, only when the program never started. */
export async function runProgram(name: string, argv: readonly string[], options: RunOptions): Promise<ProgramOutput> {
  const inherited = Object.entries(options.inherited).filter(([variable]) => INHERITED.test(variable));
  try {
    const file = await locate(name, inherited.find(([variable]) => /^PATH$/i.test(variable))?.[1]);
    const env = { ...Object.fromEntries(inherited), ...routeThroughProxy(options.inherited), ...options.env };
    // A desktop client's PATH may hold no node.
    return await (isScript(file)
      ? run(process.execPath, [file, ...argv], env, options)
      : run(file, argv, env, options));
  } catch (error) {
    throw new CallError(
      'CLI_NOT_FOUND',
      `The TaskMarket CLI cannot be started (${getMessage(error)}). Nothing was paid. The operator should run ` +
        '"npm install -g @lucid-agents/taskmarket", then "taskmarket init", or set TASKMARKET_CLI to its path.',
    );
  }
}

/** Names each proxy in both letter cases, as we read it, and has Node load the script that uses them. */
function routeThroughProxy(env: Host['env']): NodeJS.ProcessEnv {
  const [http, https] = [toProxyUrl(env.http_proxy || env.HTTP_PROXY), toProxyUrl(env.https_proxy || env.HTTPS_PROXY)];
  if (!http && !https) return {};
  const values = Object.entries({ HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: env.no_proxy ?? env.NO_PROXY });
  const variables = values
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]);
  return { ...Object.fromEntries(variables), NODE_OPTIONS: `--import=${new URL('./use-proxy.js', import.meta.url)}` };
}

const isScript = (file: string): boolean => /\.[cm]?js$/i.test(file);

async function locate(name: string, path: string | undefined): Promise<string> {
  const given = untildify(name);
  const file = await realpath(isScript(given) ? resolve(given) : await which(given, { path }));
  // npm's shim on Windows needs a shell, so the script behind it is run in its place.
  if (!/\.(cmd|bat)$/i.test(file)) return file;
  const modules = dirname(file).endsWith('.bin') ? '..' : 'node_modules';
  return realpath(join(dirname(file), modules, '@lucid-agents', 'taskmarket', 'dist', 'index.js'));
}

function run(
  file: string,
  argv: readonly string[],
  env: NodeJS.ProcessEnv,
  { timeoutMs, signal }: RunOptions,
): Promise<ProgramOutput> {
  return new Promise((done, fail) => {
    // Detached, so that the Ctrl-C which ends the server does not cut a payment short.
    const child = spawn(file, argv, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true, windowsHide: true });
    const stop = (): void => {
      child.kill('SIGKILL');
      // A wrapper's own child may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const [stdout, stderr] = [collect(child.stdout, stop), collect(child.stderr, stop)];
    const deadline = setTimeout(stop, timeoutMs);
    signal?.addEventListener('abort', stop, { once: true });
    // Once it has started, only its output can say what became of the money.
    child.on('error', (error) => child.pid === undefined && fail(error));
    child.on('close', (exitCode) => {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', stop);
      done({ exitCode, stdout: stdout(), stderr: stderr() });
    });
  });
}

function collect(stream: Readable, onTooMuch: () => void): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MOST_OUTPUT_BYTES) onTooMuch();
  });
  return () => Buffer.concat(chunks).toString();
}
