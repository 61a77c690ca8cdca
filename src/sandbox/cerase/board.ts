/** One assistant's board, and the rules that it keeps. */
import { hoursFromNow } from '../made-up.js';
import { Refusal } from '../stand-in.js';

export interface Project {
  readonly id: string;
  name: string;
  folder: string | null;
}

export interface Task {
  readonly id: string;
  readonly title: string;
  readonly phase: string | null;
  project: Project;
  status: string;
  started_at: string | null;
  completed_at: string | null;
}

interface NewTask {
  readonly title: string;
  readonly project?: string;
  readonly phase?: string;
  readonly status?: string;
}

const GENERAL = 'General';

const folded = (name: string): string => name.trim().toLowerCase();
const conflict = (error: string): Refusal => new Refusal(409, { error });

export class Board {
  readonly projects = new Set<Project>();
  readonly tasks = new Map<string, Task>();
  readonly #made = { tasks: 0, projects: 0 };
  readonly #general = this.ensureProject(GENERAL);

  named(name: string): Project | undefined {
    return [...this.projects].find((project) => folded(project.name) === folded(name));
  }

  project(nameOrId: string): Project {
    const project = [...this.projects].find(({ id }) => id === nameOrId) ?? this.named(nameOrId);
    if (!project) throw new Refusal(404, { error: 'Project not found.' });
    return project;
  }

  task(id: string): Task {
    const task = this.tasks.get(id);
    if (!task) throw new Refusal(404, { error: 'Task not found.' });
    return task;
  }

  tasksIn(project: Project): Task[] {
    return [...this.tasks.values()].filter((task) => task.project === project);
  }

  ensureProject(name: string): Project {
    const project = this.named(name) ?? { id: `project-${++this.#made.projects}`, name, folder: null };
    this.projects.add(project);
    return project;
  }

  ensureFolder(project: Project): void {
    project.folder ??= `projects/${project.id}`;
  }

  file({ title, project = GENERAL, phase, status = 'todo' }: NewTask): Task {
    const id = `task-${++this.#made.tasks}`;
    const place = { phase: phase ?? null, project: this.ensureProject(project) };
    this.tasks.set(id, { id, title, ...place, status, started_at: null, completed_at: null });
    return this.move(id, status);
  }

  move(id: string, status: string): Task {
    const task = this.task(id);
    task.status = status;
    if (status === 'doing') task.started_at ??= hoursFromNow(0);
    task.completed_at = status === 'done' ? hoursFromNow(0) : null;
    return task;
  }

  rename(project: Project, name: string): void {
    if (project === this.#general) throw conflict(`${GENERAL} cannot be renamed.`);
    if ((this.named(name) ?? project) !== project) throw conflict('Another project has that name.');
    project.name = name;
  }

  merge(source: Project, into: Project): { tasks_moved: number; source_kept: boolean } {
    if (source === into) throw conflict('A project cannot be merged into itself.');
    const moved = this.tasksIn(source);
    for (const task of moved) task.project = into;
    if (source.folder) this.ensureFolder(into);
    source.folder = null;
    if (source !== this.#general) this.projects.delete(source);
    return { tasks_moved: moved.length, source_kept: source === this.#general };
  }

  remove(project: Project): void {
    if (project === this.#general) throw conflict(`${GENERAL} cannot be deleted.`);
    const tasks = this.tasksIn(project).length;
    if (tasks > 0) throw new Refusal(409, { error: 'The project still has tasks.', tasks });
    this.projects.delete(project);
  }
}

export function seedBoard(): Board {
  const board = new Board();
  board.file({ title: 'Send the weekly summary' });
  board.file({ title: 'Draft the pricing page', project: 'Website', phase: 'Content', status: 'doing' });
  board.file({ title: 'Fix broken links in the docs', project: 'Website', status: 'backlog' });
  board.file({ title: 'Collect the invoices', project: 'Q3/Q4 accounts', status: 'done' });
  board.ensureProject('Ideas');
  return board;
}
