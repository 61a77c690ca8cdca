import type { StoreFigures } from '../audit/opentelemetry.js';
import { readExports, type Telemetry } from '../audit/telemetry.js';
import { getMessage } from '../common/errors.js';
import { listTotals } from '../payments/budget.js';
import { listApprovals } from '../policy/approval.js';
import type { Environment } from '../settings/sources.js';
import type { Store } from '../store/store.js';

/** Nothing, unless the variables ask for traces or metrics. It never rejects, since no call may fail for their sake. */
export function loadTelemetry(env: Environment, store: Store): Promise<Telemetry | undefined> | undefined {
  const warn = (line: string): undefined => void process.emitWarning(line);
  const exports = readExports(env, warn);
  if (!exports) return undefined;
  const readStore = async (): Promise<StoreFigures> =>
    store.exists()
      ? store.transact(async (transaction) => ({
          waitingApprovals: (await listApprovals(transaction)).length,
          budgets: await listTotals(transaction),
        }))
      : { waitingApprovals: 0, budgets: [] };
  return import('../audit/opentelemetry.js')
    .then(({ startTelemetry }) => startTelemetry(exports, readStore))
    .catch((error: unknown) => warn(`No traces or metrics are exported: ${getMessage(error)}`));
}
