/** A call for a further part of a result is answered from that result, so that no row is skipped or seen twice. */
import { randomUUID } from 'node:crypto';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import { lazy, memoized } from '../common/lazy.js';
import { measure } from '../results/size.js';
import { Snapshots } from '../results/snapshots.js';
import { readView } from '../results/view.js';
import type { PendingCall } from './authorize.js';
import type { InvokeResult } from './invocation.js';
import { isWritable } from './original.js';
import type { Services } from './services.js';
import { getInputs } from './validate.js';

const FROM_SNAPSHOT = 'This part is from the result of the earlier call. Leave the part out to read anew.';
const READ_ANEW = 'This part was read anew, so rows may have moved since any earlier call.';

const getSnapshots = memoized((_: Services) => new Snapshots<InvokeResult>());
/** Clients that share a token are one caller, and must not replace each other's snapshots. */
const identify = memoized((_: object) => randomUUID());

/** `read` asks the upstream. The call has been authorized in either case. */
export async function readOrRecall(
  { tool, args, caller, connection }: PendingCall,
  view: JsonObject,
  services: Services,
  read: () => Promise<InvokeResult>,
): Promise<InvokeResult> {
  const { part, names } = readView(view, getInputs(tool, services).view);
  if (!names) return read();
  const snapshots = getSnapshots(services);
  const getKey = lazy(() =>
    fingerprint([caller.id, caller.scopes, caller.claims, connection && identify(connection), tool.name, args]),
  );
  const recalled = part === undefined ? undefined : snapshots.find(getKey());
  if (recalled) return { ...recalled, view, notices: [...recalled.notices, FROM_SNAPSHOT] };

  if (!snapshots.isEmpty) snapshots.drop(getKey());
  const result = await read();
  result.isWritable = () => isWritable(tool, services);
  result.keepSnapshot = () => {
    const { response, keepSnapshot: _, ...masked } = result;
    // Measuring megabytes would hold up other calls, and the size of one answer is known.
    const size = response && tool.definition.getOperation ? response.bytes.length : measure(result.data);
    snapshots.keep(caller.id, getKey(), masked, size);
  };
  return part === undefined ? result : { ...result, notices: [...result.notices, READ_ANEW] };
}
