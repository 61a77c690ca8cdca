/** The Cerase task board: one assistant's tasks and projects. */
import { api } from '../../../generated/cerase/operations.js';
import { quoted } from '../../policy/question.js';
import { generalSettings } from '../../settings/general.js';
import { type CallContext, defineOverlay, type Host } from '../../tools/index.js';
import { resolveIdentity } from './identity.js';
import { refuseUnsendableTaskId, withSendableProject } from './path-names.js';
import { ceraseSettings } from './settings.js';

const BOARD_PATH = '/api/internal/task-board';

export const cerase = defineOverlay({
  name: 'cerase',
  api,
  prefix: 'cerase_',
  settings: ceraseSettings,
  servedByDefault: 'configured',
  personal: true,
  jsonOnly: true,
  setup: (host) => ({
    ...resolveIdentity(host),
    baseUrl: host.baseUrl.replace(/\/+$/, '').replace(new RegExp(`(${BOARD_PATH})?$`), BOARD_PATH),
    credentials: { bearer: host.settings.get(ceraseSettings.secret)?.trim() },
    tools: {
      create_task: {
        operation: 'POST /tasks',
        effect: 'write',
        description:
          'File one task for each piece of work that the user would recognise: a short title, with the detail in ' +
          'description. Mark it doing when you start and done when you end, with `set_status`. A repeat makes a second task.',
        arguments: ['agent_id', 'title', 'project', 'phase', 'description', 'status'],
        nullMeansAbsent: true,
        private: ['agent_id'],
        result: { untrusted: ['title', 'project'] },
      },
      set_status: {
        operation: 'POST /tasks/{task_id}/status',
        effect: 'write',
        idempotent: true,
        description:
          'Move a task: doing when you start, done before you answer the user. The board tracks the time between.',
        arguments: ['agent_id', 'task_id', 'status'],
        private: ['agent_id'],
        check: refuseUnsendableTaskId,
      },
      list_tasks: {
        operation: 'GET /tasks',
        effect: 'read',
        description: "List the board's open tasks, in one project or all. Finished tasks are not shown.",
        private: ['agent_id'],
        result: { untrusted: ['tasks[].title', 'tasks[].phase', 'tasks[].project'], list: { at: 'tasks' } },
      },
      delete_task: {
        operation: 'DELETE /tasks/{task_id}',
        ...destructive(host),
        description: 'Delete a task for good, such as one filed by mistake. For finished work, use `set_status`.',
        arguments: ['agent_id', 'task_id'],
        private: ['agent_id'],
        check: refuseUnsendableTaskId,
        explain: explainTask,
        advice: { 405: 'This Cerase is too old to delete tasks. Mark the task done instead.' },
        result: { untrusted: ['title', 'project'] },
      },
      create_project: {
        operation: 'POST /projects',
        effect: 'write',
        idempotent: true,
        description: 'Make a project to group tasks. A name already in use gives that project.',
        arguments: ['agent_id', 'name'],
        private: ['agent_id'],
        result: { untrusted: ['name'] },
      },
      list_projects: {
        operation: 'GET /projects',
        effect: 'read',
        description: "List the board's projects with their task counts. Look here before you make a new one.",
        private: ['agent_id'],
        result: { untrusted: ['projects[].name', 'projects[].folder'], list: { at: 'projects' } },
      },
      rename_project: {
        operation: 'POST /projects/{project}/rename',
        effect: 'write',
        description: 'Rename a project. General keeps its name. If the new name is taken, use `merge_projects`.',
        arguments: ['agent_id', 'project', 'name'],
        private: ['agent_id'],
        prepare: withSendableProject,
        result: { untrusted: ['name'] },
      },
      merge_projects: {
        operation: 'POST /projects/merge',
        ...destructive(host),
        description:
          'Move all tasks and the folder of one project into another, and remove the first. This cannot be undone.',
        arguments: ['agent_id', 'source', 'into'],
        private: ['agent_id'],
        result: { untrusted: ['name', 'folder'] },
      },
      delete_project: {
        operation: 'DELETE /projects/{project}',
        ...destructive(host),
        description: 'Delete a project that has no tasks, open or finished. For one that has, use `merge_projects`.',
        arguments: ['agent_id', 'project'],
        private: ['agent_id'],
        prepare: withSendableProject,
      },
      project_folder: {
        operation: 'POST /projects/{project}/folder',
        effect: 'write',
        idempotent: true,
        description: "Give the workspace folder for a project's files, making it on first use.",
        arguments: ['agent_id', 'project'],
        private: ['agent_id'],
        prepare: withSendableProject,
        result: { untrusted: ['name', 'folder'] },
      },
    },
  }),
});

/** Cerase's gateway asks the person itself. */
function destructive({ settings }: Host): { effect: 'destructive'; approval: boolean } {
  return { effect: 'destructive', approval: !settings.get(generalSettings.behindGateway) };
}

/** The board can list its open tasks alone. */
async function explainTask(
  { agent_id, task_id }: { agent_id: string; task_id: string },
  context: CallContext,
): Promise<string[]> {
  const list = await context.request(api, 'GET /tasks', { agent_id }).catch(() => undefined);
  if (!Array.isArray(list?.tasks)) return ["The task's title could not be read."];
  const task = list.tasks.find(({ id }) => String(id).toLowerCase() === task_id.toLowerCase());
  return [task ? `Delete the task ${quoted(task.title)}.` : 'No open task has this id. It may be a finished one.'];
}
