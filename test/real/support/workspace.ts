import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { findProgram, isRoot, locateEnvironment, type ServerName } from './programs.js';

const START_LIMIT_MS = 150_000;

/** Gitea and PostgreSQL refuse to run as root. */
function chooseUser() {
  if (!isRoot) return { name: userInfo().username, ids: undefined };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  return { name: 'nobody', ids: { uid, gid } };
}

const hasExited = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

export type Workspace = ReturnType<typeof createWorkspace>;

/** A scratch folder and the processes of one server, which `close` removes together. */
export function createWorkspace(server: ServerName) {
  const user = chooseUser();
  const folder = own(mkdtempSync(join(tmpdir(), `specgate-${server}-`)));
  const log = join(folder, 'server.log');
  const PATH = [join(locateEnvironment(server), 'bin'), '/usr/bin', '/bin'].join(delimiter);
  const closing = new AbortController();
  const options = { ...user.ids, cwd: folder, env: { HOME: folder, USER: user.name, PATH } };
  const daemons: { child: ChildProcess; stopSignal: NodeJS.Signals }[] = [];

  function own(path: string) {
    if (user.ids) chownSync(path, user.ids.uid, user.ids.gid);
    return path;
  }

  return {
    folder,
    user: user.name,

    write(name: string, content: string) {
      writeFileSync(join(folder, name), content);
      return own(join(folder, name));
    },

    /** Runs a program to its end, and gives its output. */
    async run(program: string, args: string[]) {
      const { signal } = closing;
      return (await promisify(execFile)(findProgram(server, program), args, { ...options, signal })).stdout;
    },

    /** The data is thrown away, so by default a program gets no time to save it. */
    async start(program: string, args: string[], stopSignal: NodeJS.Signals = 'SIGKILL') {
      closing.signal.throwIfAborted();
      const output = openSync(log, 'a');
      const child = spawn(findProgram(server, program), args, { ...options, stdio: ['ignore', output, output] });
      closeSync(output);
      if (child.pid) daemons.push({ child, stopSignal });
      await once(child, 'spawn');
    },

    /** Repeats `probe` until it passes. If a program exits or time runs out first, the error holds the log's end. */
    async waitUntil(probe: () => Promise<unknown>) {
      const deadline = Date.now() + START_LIMIT_MS;
      for (;;) {
        try {
          return await probe();
        } catch (error) {
          if (Date.now() > deadline || daemons.some(({ child }) => hasExited(child))) {
            throw new Error(`${server} did not start: ${error}\n${readFileSync(log, 'utf8').slice(-3000)}`);
          }
        }
        await sleep(200);
      }
    },

    async close() {
      closing.abort();
      const running = daemons.filter(({ child }) => !hasExited(child));
      await Promise.all(running.map(({ child, stopSignal }) => child.kill(stopSignal) && once(child, 'exit')));
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
