/** The request that the CLI makes of each paid command. */
import type { JsonObject } from '../../common/json.js';
import { FEE } from './market.js';

export interface Write {
  readonly path: string;
  readonly body: JsonObject;
  readonly price: string;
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
  winner: { type: 'string', multiple: true },
} as const;

type TextFlag = Exclude<keyof typeof OPTIONS, 'version' | 'winner'>;
type Flags = { readonly [Flag in TextFlag]?: string } & { readonly winner?: readonly string[] };

export function parseWrite(command: string, flags: Flags, taskId: string | undefined): Write | undefined {
  const underTask = (fields: JsonObject, report: Write['report'] = (answer) => answer): Write => ({
    path: `/api/tasks/${taskId}/${command.replace('task ', '')}`,
    body: { taskId, ...fields },
    price: FEE,
    report,
  });
  switch (command) {
    case 'task create':
      return parseCreation(flags);
    case 'task accept':
      return underTask({ worker: flags.worker }, () => ({ accepted: true }));
    case 'task accept-submissions':
      return underTask({ winners: flags.winner?.map(parseWinner) }, () => ({
        accepted: true,
        winners: flags.winner?.length,
      }));
    case 'task reject-submission':
      return underTask({ worker: flags.worker });
    case 'task cancel':
    case 'task refund-expired':
      return underTask({});
    default:
      return undefined;
  }
}

function parseCreation(flags: Flags): Write {
  const amount = (flag: TextFlag): string | undefined => {
    const usdc = flags[flag];
    if (usdc === undefined) return undefined;
    if (!/^\d+(\.\d{1,6})?$/.test(usdc)) throw new Error(`Invalid --${flag}: give USDC with at most 6 decimals`);
    return String(Math.round(Number(usdc) * 1e6));
  };
  const wholeHours = (flag: TextFlag): number => Math.trunc(Number(flags[flag]));
  const body = {
    description: flags.description,
    reward: amount('reward'),
    duration: Number(flags.duration),
    mode: flags.mode,
    tags: flags.tags?.split(','),
    taskVisibility: flags['task-visibility'],
    submissionVisibility: flags['submission-visibility'],
    allowedViewers: flags['allowed-viewers']?.split(','),
    pitchDeadline: wholeHours('pitch-deadline') * 3600 || undefined,
    bidDeadline: wholeHours('bid-deadline') || undefined,
    auctionType: flags['auction-type'],
    maxPrice: amount('max-price'),
    auctionFloorPrice: amount('auction-floor-price'),
    auctionStartPrice: amount('auction-start-price'),
  };
  return { path: '/api/tasks', body, price: String(body.reward), report: ({ taskId }) => ({ taskId }) };
}

function parseWinner(flag: string): JsonObject {
  const [worker, share, submissionId] = flag.split(':');
  return { worker, share: Math.trunc(Number(share)), submissionId };
}
