/** The record of calls: what was called and how it ended, and never an argument or a body. */
import { appendFileSync, fchmodSync, fstatSync, openSync } from 'node:fs';
import { ConfigError, getMessage } from '../common/errors.js';

export interface AuditEvent {
  readonly tool: string;
  /** `refused` is a guard of ours saying no; `error` is any other failure. */
  readonly outcome: 'success' | 'refused' | 'error';
  readonly code?: string;
  /** The upstream's HTTP status. */
  readonly status?: number;
  readonly durationMs: number;
  readonly amountBaseUnits?: string;
  readonly ledgerId?: string;
}

interface AuditorOptions {
  /** Gets one line of JSON for each call. */
  readonly file?: string;
  readonly audit?: (event: AuditEvent) => unknown;
  readonly log?: (line: string) => unknown;
}

type Auditor = (event: AuditEvent) => void;

const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;

/** Throws a `ConfigError` when the file cannot be opened. The function that it gives never throws. */
export function createAuditor({ file, audit, log }: AuditorOptions): Auditor {
  const listeners = [
    file === undefined ? undefined : appenderTo(file),
    audit && ((event: AuditEvent) => audit(withoutGaps(event))),
    log && ((event: AuditEvent) => log(formatLine(event))),
  ].filter((listener) => listener !== undefined);
  return (event) => {
    // The executor runs at once, and turns a throw into a rejection: neither can reach the call.
    for (const listener of listeners) new Promise((resolve) => resolve(listener(event))).catch(() => {});
  };
}

function appenderTo(file: string): Auditor {
  const descriptor = openPrivately(file);
  let isFailing = false;
  return (event) => {
    const line = JSON.stringify({ v: FORMAT_VERSION, time: new Date().toISOString(), ...event });
    try {
      // One write to a file in append mode, so that the lines of several processes never mix.
      appendFileSync(descriptor, `${line}\n`);
      isFailing = false;
    } catch (error) {
      if (!isFailing) process.emitWarning(`Calls are missing from the audit log ${file}: ${getMessage(error)}`);
      isFailing = true;
    }
  };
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

function withoutGaps({ tool, outcome, durationMs, ...optional }: AuditEvent): AuditEvent {
  const given = Object.entries(optional).filter(([, value]) => value !== undefined);
  return { tool, outcome, durationMs, ...Object.fromEntries(given) };
}

function formatLine({ tool, outcome, code, status, durationMs }: AuditEvent): string {
  return [tool, outcome, code, status && `HTTP ${status}`, `${durationMs} ms`].filter(Boolean).join(' ');
}
