import type { api } from '../../../generated/taskmarket/operations.js';

type Signatures = NonNullable<(typeof api)['signatures']>;
export type ArgumentsOf<Key extends keyof Signatures> = Signatures[Key]['arguments'];
export type ResultOf<Key extends keyof Signatures> = Signatures[Key]['result'];

export type Task = ResultOf<'GET /tasks'>['tasks'][number];
export type TaskDetail = NonNullable<ResultOf<'GET /tasks/{taskId}'>>;
export type Submission = ResultOf<'GET /tasks/{taskId}/submissions'>[number];
export type Inbox = ResultOf<'GET /agents/inbox'>;
