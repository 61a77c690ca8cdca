import type { AuditEvent } from '../audit/audit-log.js';
import type { Telemetry } from '../audit/telemetry.js';
import type { Connection } from '../http/connection.js';
import type { Route } from '../openapi/operation.js';
import type { Approvals } from '../policy/approval.js';
import type { Policy } from '../policy/policy.js';
import type { Redactor } from '../privacy/redactor.js';
import type { Store } from '../store/store.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { Registry } from '../tools/registry.js';
import type { Tool } from '../tools/tool.js';

/** The API behind an overlay. */
export interface Upstream {
  readonly connection: Connection;
  /** What to do about a 401: which variables hold this route's credentials. */
  adviseOnCredentials(route: Route): string | undefined;
}

/** What all calls share. */
export interface Services {
  readonly registry: Registry;
  readonly policy: Policy;
  readonly approvals: Approvals;
  readonly upstreams: ReadonlyMap<LoadedOverlay, Upstream>;
  readonly store: Store;
  readonly redactor: Redactor;
  /** Errors are masked in any case. */
  readonly masksResults: boolean;
  /** Absent unless traces or metrics are asked for. */
  readonly telemetry?: Promise<Telemetry | undefined>;
  audit(event: AuditEvent): void;
  /** The arguments with which a client chooses what it sees of a result. They are validated here, and used at the edge. */
  listViewArguments(tool: Tool): Tool['arguments'];
}
