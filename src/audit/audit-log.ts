/** The record of calls: who called what, who allowed it and how it ended, and never a query or a body. */
import { appendFileSync, closeSync, fchmodSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { ConfigError, getMessage } from '../common/errors.js';
import type { Effect } from '../openapi/effect.js';

export interface AuditEvent {
  readonly callId: string;
  /** The call that made this one. */
  readonly parentId?: string;
  readonly caller: string;
  readonly tool: string;
  readonly effect?: Effect;
  /** Of a write. The path lies below the base URL, and is masked. */
  readonly method?: string;
  readonly path?: string;
  /** `refused` is a guard of ours saying no; `error` is any other failure. */
  readonly outcome: 'success' | 'refused' | 'error';
  readonly code?: string;
  /** The upstream's HTTP status. */
  readonly status?: number;
  /** The flag, line of the policy file or default that decided. */
  readonly rule?: string;
  readonly approval?: { readonly id: string; readonly by?: string };
  readonly durationMs: number;
  readonly amountBaseUnits?: string;
  readonly ledgerId?: string;
}

interface AuditorOptions {
  /** Gets one line of JSON for each call. */
  readonly file?: string;
  readonly audit?: (event: AuditEvent) => unknown;
  readonly log?: (line: string) => unknown;
  readonly activity?: { record(event: AuditEvent): void };
}

type Auditor = (event: AuditEvent) => void;

const FORMAT_VERSION = 2;
const OTHER_WRITE_MS = 50;
const OWNER_ONLY = 0o600;

/** Throws a `ConfigError` when the file cannot be opened. The function that it gives never throws. */
export function createAuditor({ file, audit, log, activity }: AuditorOptions): Auditor {
  const listeners = [
    file === undefined ? undefined : createAppender(file),
    audit && ((event: AuditEvent) => audit(withoutGaps(event))),
    log && ((event: AuditEvent) => log(formatLine(event))),
    activity && ((event: AuditEvent) => activity.record(event)),
  ].filter((listener) => listener !== undefined);
  return (event) => {
    // The executor runs at once, and turns a throw into a rejection: neither can reach the call.
    for (const listener of listeners) new Promise((resolve) => resolve(listener(event))).catch(() => {});
  };
}

function createAppender(file: string): Auditor {
  let log = openLog(file);
  let isFailing = false;

  function append(line: string): void {
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.ino !== log.ino) {
      // It was rotated.
      const { descriptor } = log;
      log = openLog(file);
      closeSync(descriptor);
    }
    const size = found?.ino === log.ino ? found.size : 0;
    // A full disk may have cut the last line short, in this process or in another.
    const isWhole = size === log.end || endsInNewline(file, size) || (!isFailing && isGrowing(file, size));
    const text = `${isWhole ? '' : '\n'}${line}\n`;
    // One write to a file in append mode, so that the lines of several processes never mix.
    appendFileSync(log.descriptor, text);
    log.end = size + Buffer.byteLength(text);
  }

  return (event) => {
    try {
      append(JSON.stringify({ v: FORMAT_VERSION, time: new Date().toISOString(), ...event }));
      isFailing = false;
    } catch (error) {
      if (!isFailing) process.emitWarning(`Calls are missing from the audit log ${file}: ${getMessage(error)}`);
      isFailing = true;
    }
  };
}

/** `end` is where our own last line ended. */
function openLog(file: string): { readonly descriptor: number; readonly ino: number; end: number } {
  const descriptor = openPrivately(file);
  return { descriptor, ino: fstatSync(descriptor).ino, end: 0 };
}

function endsInNewline(file: string, size: number): boolean {
  if (size === 0) return true;
  const descriptor = openSync(file, 'r');
  try {
    const last = Buffer.alloc(1);
    readSync(descriptor, last, 0, 1, size - 1);
    return last.toString() === '\n';
  } finally {
    closeSync(descriptor);
  }
}

/** Another process's line can be seen half written, where it crosses a page of the file. */
function isGrowing(file: string, size: number): boolean {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, OTHER_WRITE_MS);
  return statSync(file).size > size;
}

function openPrivately(file: string): number {
  try {
    const descriptor = openSync(file, 'a', OWNER_ONLY);
    if (fstatSync(descriptor).isFile()) fchmodSync(descriptor, OWNER_ONLY);
    return descriptor;
  } catch (error) {
    const cure = 'Name a file of your own, in a folder that exists.';
    throw new ConfigError(`The audit log ${file} cannot be opened (${getMessage(error)}). ${cure}`);
  }
}

function withoutGaps({ callId, caller, tool, outcome, durationMs, ...optional }: AuditEvent): AuditEvent {
  const given = Object.entries(optional).filter(([, value]) => value !== undefined);
  return { callId, caller, tool, outcome, durationMs, ...Object.fromEntries(given) };
}

function formatLine({ tool, outcome, code, status, durationMs }: AuditEvent): string {
  return [tool, outcome, code, status && `HTTP ${status}`, `${durationMs} ms`].filter(Boolean).join(' ');
}
