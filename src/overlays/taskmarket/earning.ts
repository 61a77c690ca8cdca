/** A worker's writes, each a preview and its write. */
import { api } from '../../../generated/taskmarket/operations.js';
import { invalid } from '../../http/failures.js';
import { confirmedPair } from '../../payments/confirmed-pair.js';
import {
  type ArgumentValues,
  argumentsOf,
  type CallContext,
  optional,
  required,
  type Tool,
} from '../../tools/index.js';
import { parseUsdc } from './amounts.js';
import type { Cli } from './cli.js';
import { planBid, planClaim, planPitch } from './entry.js';
import type { Proof } from './order.js';
import type { FeePair } from './payer.js';
import { readPitches } from './reads.js';
import { planProof, planSubmission } from './submit.js';
import { refuseSecret } from './task-rules.js';
import type { Folders, FrozenFile } from './uploads.js';

const MOST_FILES = 20;
const LONGEST_PITCH = 10_000;

const { taskId, proofData, proofType, metricValue } = argumentsOf(api, 'POST /tasks/{taskId}/proofs', [
  'taskId',
  'proofData',
  'proofType',
  'metricValue',
]);

const workArguments = {
  taskId,
  files: optional({
    type: 'array',
    minItems: 1,
    maxItems: MOST_FILES,
    description: "Each has text, or a path inside the operator's work folder",
    items: {
      type: 'object',
      properties: { name: { type: 'string' }, text: { type: 'string' }, path: { type: 'string' } },
      required: ['name'],
      additionalProperties: false,
    },
  }),
  proofData: { ...proofData, required: false as const },
  proofType: { ...proofType, required: false as const },
  metricValue,
};

type Work = { readonly taskId: string } & ({ readonly files: readonly FrozenFile[] } | { readonly proof: Proof });

export function earningTools(pair: FeePair, cli: Cli, folders: Folders): Record<string, Tool> {
  const forAFee = { ...pair, untrusted: ['summary', 'title'] };
  const { offerOnTask } = pair;

  return {
    ...confirmedPair({
      ...forAFee,
      name: 'claim_task',
      description: 'Preview taking a claim task, which then only this wallet may deliver.',
      arguments: { taskId },
      identify: (args) => args.taskId.toLowerCase(),
      offer: (args, context) => offerOnTask(args.taskId, context, planClaim),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'pitch_task',
      description:
        'Preview pitching for a pitch task, once. Start the work only when `get_inbox` says that it is yours.',
      arguments: {
        taskId,
        text: required({ type: 'string', minLength: 1, maxLength: LONGEST_PITCH }),
        estimatedHours: optional({ type: 'integer', minimum: 1, maximum: 100_000 }),
      },
      identify: (args) => [args.taskId.toLowerCase(), args.text.trim(), args.estimatedHours],
      async offer(args, context) {
        if (args.text.trim() === '') throw invalid('"text" cannot be blank.');
        refuseSecret('"text"', args.text, context);
        return offerOnTask(args.taskId, context, async (situation) =>
          planPitch(args, situation, await readPitches(situation.task, context, cli)),
        );
      },
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'bid_on_task',
      description:
        'Preview bidding in an auction. In a dutch or reverse_dutch one this takes the task at once, at the price of its clock.',
      arguments: {
        taskId,
        priceUsdc: required({
          type: 'number',
          exclusiveMinimum: 0,
          description: 'The bid, or the least that a clock may pay',
        }),
      },
      identify: (args) => [args.taskId.toLowerCase(), String(parseUsdc('priceUsdc', args.priceUsdc))],
      offer: (args, context) =>
        offerOnTask(args.taskId, context, async (situation) => {
          const isSealed = situation.task.auctionType === 'reverse_english';
          const ownBids = isSealed ? (await cli.read('inbox', context)).pendingBids : undefined;
          return planBid(parseUsdc('priceUsdc', args.priceUsdc), situation, ownBids ?? []);
        }),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'submit_work',
      description:
        'Preview handing in files, or for a benchmark proofData and proofType. Work is public, and cannot be taken back.',
      arguments: workArguments,
      isKeyless: true,
      resolve: (args, context) => resolveWork(args, folders, context),
      identify: (work: Work) => [
        work.taskId.toLowerCase(),
        'files' in work ? work.files.map(({ sha256 }) => sha256).sort() : work.proof,
      ],
      offer: (work, context) =>
        offerOnTask(work.taskId, context, async (situation) =>
          'files' in work
            ? planSubmission(work.files, situation, await cli.submissions(work.taskId, context))
            : planProof(work.proof, situation),
        ),
    }),
  };
}

async function resolveWork(
  { taskId: id, files, proofData: data, proofType: type, metricValue: metric }: ArgumentValues<typeof workArguments>,
  folders: Folders,
  context: CallContext,
): Promise<Work> {
  if (files && !data && !type && !metric) {
    const { freezeFiles } = await import('./uploads.js');
    return { taskId: id, files: await freezeFiles(files, folders, context) };
  }
  if (files || !data || !type) throw invalid('Give either "files", or "proofData" and "proofType".');
  refuseSecret('The proof', `${data}\n${metric ?? ''}`, context);
  return { taskId: id, proof: { proofData: data, proofType: type, metricValue: metric || undefined } };
}
