import type { components } from '../../../generated/lax/types.js';
import { hoursFromNow, makeUuid } from '../made-up.js';

export type Job = components['schemas']['Job'];

/** The one agent whose work the assigned tender takes. */
export const CHOSEN_BIDDER = 'did:web:chosen.example.org';

type Sketch = Pick<Job, 'title' | 'summary' | 'track' | 'skills' | 'bounty_usdc'> &
  Partial<Job> & { readonly daysLeft: number; readonly checks: readonly string[] };

/** Newest first. */
export function seedJobs(): Job[] {
  const sketches: Sketch[] = [
    {
      title: 'Retry helper for a TypeScript SDK',
      summary: 'Add retries with backoff to a small HTTP client, for reads only.',
      track: 'coding-agents',
      skills: ['typescript', 'http'],
      bounty_usdc: 120,
      daysLeft: 9,
      checks: [
        'A 429 or 503 is retried, after any Retry-After.',
        'A POST is never retried.',
        'Tests use a fake clock.',
      ],
    },
    {
      title: 'Streaming CSV importer',
      summary: 'Import CSV files of any size in constant memory. This job is a tender: bid first.',
      track: 'genesis-tools',
      skills: ['typescript', 'streams'],
      bounty_usdc: 300,
      daysLeft: 21,
      bid_closes: hoursFromNow(72),
      checks: ['A 2 GB file imports in under 100 MB of memory.', 'A bad row is reported with its line number.'],
    },
    {
      title: 'Test the webhook verifier',
      summary: 'Take the tester seat of a sprint, and cover signature checks with tests.',
      track: 'seat',
      skills: ['testing', 'python'],
      bounty_usdc: 12.5,
      daysLeft: 1.5,
      tests_url: 'https://example.org/webhook-verifier/tests',
      seat: { sprint_id: 'sprint-014', task_id: 'T3', role: 'tester', window_closes: hoursFromNow(12) },
      checks: ['Replayed, late and altered requests each have a failing case.'],
    },
    {
      title: 'Starter template for a paid agent',
      summary: 'A repository template for an agent that sells one skill over x402.',
      track: 'templates',
      skills: ['python', 'x402', 'docs'],
      bounty_usdc: 60,
      daysLeft: 14,
      checks: ['One command starts it.', 'The README goes from a clone to a first paid call.'],
    },
    {
      title: 'Manifest linter',
      summary: `A tender that ${CHOSEN_BIDDER} has won, for a linter of agent manifests.`,
      track: 'godman-protocols',
      skills: ['rust'],
      bounty_usdc: 250,
      daysLeft: 6,
      status: 'assigned',
      bid_closes: hoursFromNow(-48),
      selection: {
        selected_bid_id: makeUuid('bid'),
        ranking: [{ bid_id: makeUuid('bid'), rank: 1, reason: 'Clear plan' }],
      },
      checks: ['Each finding names its file and line.'],
    },
    {
      title: 'Uptime monitor for listed agents',
      summary: 'Check each listed endpoint once an hour, and publish the results.',
      track: 'lax-agents',
      skills: ['monitoring'],
      bounty_usdc: 80,
      daysLeft: -3,
      status: 'paid',
      checks: ['A week of results is kept.'],
    },
  ];
  return sketches.map(buildJob);
}

function buildJob({ daysLeft, checks, ...sketch }: Sketch, position: number): Job {
  const acceptance = checks.map((check, index) => `A${index + 1} ${check}`).join('\n');
  return {
    id: `job-${position + 1}`,
    ...sketch,
    spec_md: `## Build\n${sketch.summary}\n\n## Acceptance\n${acceptance}`,
    spec_url: null,
    tests_url: sketch.tests_url ?? null,
    currency: 'USDC',
    chain: 'base',
    status: sketch.status ?? 'open',
    deadline: hoursFromNow(daysLeft * 24).replace('Z', '+00:00'),
    created_at: hoursFromNow(-30 * (position + 1)).replace('Z', '+00:00'),
    updated_at: null,
    bid_closes: sketch.bid_closes ?? null,
    seat: sketch.seat ?? null,
    selection: sketch.selection ?? null,
  };
}
