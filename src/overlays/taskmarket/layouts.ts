/** What strangers wrote in each result, what a summary row holds, and how to reach the next page. */
import type { ToolTraits } from '../../tools/tool.js';
import type { Deliverable } from './deliverables.js';
import type { Agenda } from './inbox.js';
import type { Entries, FullTask, Submissions, TaskPage } from './reads.js';

type Layout<Result, Args = object> = ToolTraits<Args, Result>['result'];

const BY_REQUESTER = [
  'title',
  'description',
  'tags',
  'metricDescription',
  'metricTarget',
  'requesterDisplayName',
] as const;

const derived = { title: 'description', rewardUsdc: 'reward', rewardOusd: 'reward', netRewardUsdc: 'netReward' };

export const taskPage = {
  derived,
  untrusted: BY_REQUESTER.map((field) => `tasks[].${field}` as const),
  list: {
    at: 'tasks',
    summary: [
      'id',
      'title',
      'reward',
      'rewardUsdc',
      'rewardOusd',
      'netRewardUsdc',
      'chain',
      'mode',
      'status',
      'phase',
      'tags',
      'expiryTime',
      'submissionCount',
      'requester',
    ],
  },
  nextPage: (_args, { nextCursor }) => (nextCursor ? { cursor: nextCursor } : undefined),
} satisfies Layout<TaskPage, { cursor?: string }>;

export const taskDetail = { derived, untrusted: [...BY_REQUESTER, 'taskDrop.name'] } satisfies Layout<FullTask>;

export const submissionList = {
  untrusted: [
    'submissions[].artifacts[].fileName',
    'submissions[].artifacts[].mimeType',
    'submissions[].artifacts[].textPreview',
  ],
  keep: ['submissions[].artifacts[].previewUrl'],
  list: {
    at: 'submissions',
    summary: [
      'id',
      'workerAddress',
      'submittedAt',
      'rejectedAt',
      'workerStats',
      'artifacts[].id',
      'artifacts[].fileName',
      'artifacts[].sizeBytes',
      'artifacts[].textPreview',
      'artifacts[].previewUrl',
    ],
  },
} satisfies Layout<Submissions>;

export const deliverable = {
  untrusted: ['text', 'fileName', 'mimeType', 'proof', 'files'],
} satisfies Layout<Deliverable>;

export const entryList = {
  untrusted: ['entries[].pitchText', 'entries[].proofData', 'entries[].proofType', 'entries[].metricValue'],
  list: { at: 'entries' },
} satisfies Layout<Entries>;

export const agenda = {
  derived,
  untrusted: ['needsYou[].title', 'waiting[].title', 'handedIn[].title'],
} satisfies Layout<Agenda>;
