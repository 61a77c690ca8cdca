/** The board decodes a path before it routes it, so an encoded `/` would still reach another route. */
import { api } from '../../../generated/cerase/operations.js';
import { CallError } from '../../common/errors.js';
import { invalid } from '../../http/failures.js';
import type { CallContext } from '../../tools/index.js';

function travelsInPath(value: string): boolean {
  return !value.includes('/') && value !== '.' && value !== '..';
}

export function refuseUnsendableTaskId({ task_id }: { readonly task_id: string }, context: CallContext): undefined {
  if (travelsInPath(task_id)) return;
  const cure = `Take it from ${context.resolveName('list_tasks')}.`;
  throw invalid(`"task_id" cannot hold "/", or be "." or "..". ${cure}`);
}

/** A project whose name cannot travel in a path goes by its id. */
export async function withSendableProject(
  args: { readonly agent_id: string; readonly project: string },
  context: CallContext,
): Promise<{ project?: string }> {
  if (travelsInPath(args.project)) return {};
  const { projects = [] } = await context.request(api, 'GET /projects', { agent_id: args.agent_id });
  const [match, another] = projects.filter(
    ({ name }) => typeof name === 'string' && folded(name) === folded(args.project),
  );
  const cure = `Give its id from ${context.resolveName('list_projects')}. Nothing was changed.`;
  if (another) throw new CallError('INVALID_ARGUMENTS', `Several projects have that name. ${cure}`);
  if (!match?.id || !travelsInPath(String(match.id)))
    throw new CallError('NOT_FOUND', `No project has that name. ${cure}`);
  return { project: String(match.id) };
}

function folded(name: string): string {
  return name.trim().toLowerCase();
}
