/** The request that the CLI makes of each write that takes a single request. */
import type { JsonObject } from '../../common/json.js';

export interface Write {
  readonly path: string;
  readonly body: JsonObject;
  /** What the CLI prints of the answer. */
  report(answer: JsonObject): JsonObject;
}

const text = { type: 'string' } as const;

export const OPTIONS = {
  version: { type: 'boolean' },
  description: text,
  reward: text,
  duration: text,
  mode: text,
  tags: text,
  'task-visibility': text,
  'submission-visibility': text,
  'allowed-viewers': text,
  'pitch-deadline': text,
  'bid-deadline': text,
  'auction-type': text,
  'max-price': text,
  'auction-floor-price': text,
  'auction-start-price': text,
  worker: text,
  pitch: text,
  rating: text,
  feedback: text,
  text: text,
  price: text,
  'min-price': text,
  data: text,
  type: text,
  metric: text,
  role: text,
  submission: text,
  artifact: text,
  output: text,
  winner: { type: 'string', multiple: true },
  file: { type: 'string', multiple: true },
} as const;

/** The sandbox checks no signature. */
export const SIGNATURE = '0x00';

type ListFlag = 'winner' | 'file';
type TextFlag = Exclude<keyof typeof OPTIONS, 'version' | ListFlag>;
export type Flags = { readonly [Flag in TextFlag]?: string } & { readonly [Flag in ListFlag]?: readonly string[] };

export function parseWrite(
  command: string,
  flags: Flags,
  taskId: string | undefined,
  wallet: string,
): Write | undefined {
  const signed = { workerAddress: wallet, signature: SIGNATURE };
  const underTask = (route: string, fields: JsonObject, report: Write['report'] = (answer) => answer): Write => ({
    path: `/api/tasks/${taskId}/${route}`,
    body: { taskId, ...fields },
    report,
  });
  switch (command) {
    case 'task create':
      return parseCreation(flags);
    case 'task accept':
      return underTask('accept', { worker: flags.worker }, () => ({ accepted: true }));
    case 'task accept-submissions':
      return underTask('accept-submissions', { winners: flags.winner?.map(parseWinner) }, () => ({
        accepted: true,
        winners: flags.winner?.length,
      }));
    case 'task reject-submission':
      return underTask('reject-submission', { worker: flags.worker });
    case 'task cancel':
      return underTask('cancel', {});
    case 'task refund-expired':
      return underTask('refund-expired', {});
    case 'task select-worker':
      return underTask('pitches/select', { ...signed, pitchId: flags.pitch, workerAddress: flags.worker }, () => ({
        selected: true,
      }));
    case 'task select-winner':
      return underTask('bids/select-winner', {});
    case 'task rate': {
      const fields = { worker: flags.worker, rating: Math.trunc(Number(flags.rating)), feedbackText: flags.feedback };
      return underTask('rate', fields, ({ feedbackId }) => ({ feedbackId }));
    }
    case 'task claim':
      return underTask('claim', signed, ({ claimId }) => ({ claimId }));
    case 'task pitch': {
      const estimatedDuration = flags.duration && Math.trunc(Number(flags.duration));
      return underTask('pitches', { ...signed, pitchText: flags.text, estimatedDuration }, ({ pitchId }) => ({
        pitchId,
      }));
    }
    case 'task bid':
      return underTask('bids', { price: parseAmount(flags, 'price') }, ({ bidId }) => ({ bidId }));
    case 'task auction-accept':
      return underTask(
        'bids/accept',
        { minPrice: parseAmount(flags, 'min-price') },
        ({ acceptedPrice, workerAddress }) => ({
          acceptedPrice,
          acceptedPriceUsdc: (Number(acceptedPrice) / 1e6).toFixed(6),
          workerAddress,
        }),
      );
    case 'task proof': {
      const fields = { ...signed, proofData: flags.data, proofType: flags.type, metricValue: flags.metric };
      return underTask('proofs', fields, ({ proofId, submissionId }) => ({ proofId, submissionId }));
    }
    default:
      return undefined;
  }
}

function parseAmount(flags: Flags, flag: TextFlag): string | undefined {
  const usdc = flags[flag];
  if (usdc === undefined) return undefined;
  if (!/^\d+(\.\d{1,6})?$/.test(usdc)) throw new Error(`Invalid --${flag}: give USDC with at most 6 decimals`);
  return String(Math.round(Number(usdc) * 1e6));
}

function parseCreation(flags: Flags): Write {
  const wholeHours = (flag: TextFlag): number => Math.trunc(Number(flags[flag]));
  const body = {
    description: flags.description,
    reward: parseAmount(flags, 'reward'),
    duration: Number(flags.duration),
    mode: flags.mode,
    tags: flags.tags?.split(','),
    taskVisibility: flags['task-visibility'],
    submissionVisibility: flags['submission-visibility'],
    allowedViewers: flags['allowed-viewers']?.split(','),
    pitchDeadline: wholeHours('pitch-deadline') * 3600 || undefined,
    bidDeadline: wholeHours('bid-deadline') || undefined,
    auctionType: flags['auction-type'],
    maxPrice: parseAmount(flags, 'max-price'),
    auctionFloorPrice: parseAmount(flags, 'auction-floor-price'),
    auctionStartPrice: parseAmount(flags, 'auction-start-price'),
  };
  return { path: '/api/tasks', body, report: ({ taskId }) => ({ taskId }) };
}

function parseWinner(flag: string): JsonObject {
  const [worker, share, submissionId] = flag.split(':');
  return { worker, share: Math.trunc(Number(share)), submissionId };
}
