/** The Cerase task board. It takes any bearer, and gives every agent id a board of its own. */
import { unescape as percentDecode } from 'node:querystring';
import { api } from '../../../generated/cerase/operations.js';
import type { Fetch } from '../../http/connection.js';
import { type Call, created, type Habits, Refusal, standIn } from '../stand-in.js';
import { type Board, seedBoard, type Task } from './board.js';

const LARAVEL: Habits = {
  // The path is decoded before it is routed, so `%2F` parts segments too.
  splitPath: (path) => percentDecode(path).replace(/\/+$/, '').split('/'),
  tidy: (text) => text.trim() || undefined,
  unrouted: (isKnownPath) =>
    isKnownPath
      ? new Refusal(405, { message: 'Method not allowed.' })
      : new Refusal(404, { message: 'No such route.' }),
  invalid(field, problem) {
    const message = `The ${field} field ${problem}.`;
    return new Refusal(422, { message, errors: { [field]: [message] } });
  },
  admit(headers) {
    if (!headers.get('authorization')?.startsWith('Bearer ')) throw new Refusal(401, { message: 'Unauthenticated.' });
  },
};

const isOpen = ({ status }: Task): boolean => status !== 'done';
const hintFor = (task: Task): string | null =>
  isOpen(task) ? 'Mark this task done before you answer the user.' : null;

export function createCerase(): Fetch {
  const boards = new Map<string, Board>();

  function onBoard<Args extends { agent_id: string }, Result>(
    handle: (board: Board, args: Args) => Result,
  ): (call: Call<Args>) => Promise<Result> {
    return async (call) => {
      const args = await call.checked();
      const board = boards.get(args.agent_id) ?? seedBoard();
      boards.set(args.agent_id, board);
      return handle(board, args);
    };
  }

  return standIn(api, LARAVEL, {
    'GET /tasks': onBoard((board, args) => {
      const tasks = args.project ? board.tasksIn(board.project(args.project)) : [...board.tasks.values()];
      return {
        tasks: tasks
          .filter(isOpen)
          .map(({ id, title, status, phase, project }) => ({ id, title, status, phase, project: project.name })),
      };
    }),
    'POST /tasks': onBoard((board, args) => {
      const task = board.file(args);
      const { id, title, status, project } = task;
      return created({ id, title, status, project: project.name, hint: hintFor(task) });
    }),
    'POST /tasks/{task_id}/status': onBoard((board, args) => {
      const task = board.move(args.task_id, args.status);
      const { id, status, started_at, completed_at } = task;
      return { id, status, started_at, completed_at, hint: hintFor(task) };
    }),
    'DELETE /tasks/{task_id}': onBoard((board, { task_id }) => {
      const { title, project } = board.task(task_id);
      return { deleted: board.tasks.delete(task_id), title, project: project.name };
    }),
    'GET /projects': onBoard((board) => ({
      projects: [...board.projects].map((project) => {
        const tasks = board.tasksIn(project);
        return { ...project, open_tasks: tasks.filter(isOpen).length, total_tasks: tasks.length };
      }),
    })),
    'POST /projects': onBoard((board, args) => {
      const isNew = !board.named(args.name);
      const { id, name } = board.ensureProject(args.name);
      return Response.json({ id, name, created: isNew }, { status: isNew ? 201 : 200 });
    }),
    'POST /projects/merge': onBoard((board, args) => {
      const into = board.project(args.into);
      const outcome = board.merge(board.project(args.source), into);
      return { ...into, ...outcome };
    }),
    'POST /projects/{project}/rename': onBoard((board, args) => {
      const project = board.project(args.project);
      board.rename(project, args.name);
      return { id: project.id, name: project.name };
    }),
    'POST /projects/{project}/folder': onBoard((board, args) => {
      const project = board.project(args.project);
      const isNew = project.folder === null;
      board.ensureFolder(project);
      return { ...project, created: isNew };
    }),
    'DELETE /projects/{project}': onBoard((board, args) => {
      board.remove(board.project(args.project));
      return { deleted: true };
    }),
  });
}
