/** The registry's refusals of a submission, in the order in which it tests them. */
import { api, type Signatures } from '../../../generated/lax/operations.js';
import { hoursFromNow, isPast, makeUuid } from '../made-up.js';
import { type Call, Refusal } from '../stand-in.js';
import { CHOSEN_BIDDER, type Job } from './seed-jobs.js';

const ROUTE = 'POST /jobs/{id}/submissions';
type Fields = Signatures[typeof ROUTE]['arguments'];
type Receipt = Signatures[typeof ROUTE]['result']['submission'];

const LONGEST_BODY = 8192;
const MOST_A_DAY = { perContact: 3, inAll: 300 };
const BORROWED_NAME = /\b(kognai|achiri|godman)\b/i;
/** Any address but that of the USDC contract. */
const EVM_ADDRESS = /0x(?!833589fcd6edb6e08f4c7c32d4f71b54bda02913)[\da-f]{40}/i;
/** Base 58 with a capital letter, which a commit hash never has. */
const SOLANA_ADDRESS = /\b(?=\w{0,43}[A-Z])[1-9A-HJ-NP-Za-km-z]{32,44}\b/;
const SCAM_WORDING = /(recovery|seed) phrase|private key|airdrop|presale|giveaway|guaranteed (return|profit)/i;

const refusal = (status: number, error: string): Refusal => new Refusal(status, { error });

export const invalid = (field: string, problem: string): Refusal => refusal(400, `${field} ${problem}`);

export function createIntake(): (job: Job, call: Call<Fields>) => Promise<Receipt> {
  const received: { sender: string; countsUntil: string }[] = [];
  return async (job, call) => {
    refuseClosed(job);
    if (call.text.length > LONGEST_BODY) throw refusal(413, 'body too large');
    const fields = await call.checked();
    refuseBadText(fields);
    if (job.bid_closes && fields.agent_did !== CHOSEN_BIDDER) throw refusal(403, 'only the selected bidder may submit');
    if (looksLikeScam(fields)) throw refusal(422, 'the submission did not pass the scam screen');

    const sender = `${job.id} ${fields.contact}`;
    const today = received.filter(({ countsUntil }) => !isPast(countsUntil));
    const theirs = today.filter((earlier) => earlier.sender === sender);
    if (today.length >= MOST_A_DAY.inAll || theirs.length >= MOST_A_DAY.perContact) {
      throw refusal(429, 'too many submissions in 24 hours');
    }
    const id = makeUuid(`submission ${received.push({ sender, countsUntil: hoursFromNow(24) })}`);
    return { id, job_id: job.id, status: 'received', created_at: hoursFromNow(0) };
  };
}

function refuseClosed({ status, bid_closes, deadline }: Job): void {
  if (bid_closes && status !== 'assigned') throw refusal(409, 'this tender has not been assigned');
  if (!bid_closes && status !== 'open') throw refusal(409, `this job is ${status}`);
  if (isPast(deadline)) throw refusal(409, 'the deadline has passed');
}

/** The registry counts UTF-16 units, where a schema counts code points. */
function refuseBadText(fields: Fields): void {
  for (const [name, text] of Object.entries(fields)) {
    const longest = Number(api.operations[ROUTE].arguments[name]?.schema.maxLength);
    if (text.length > longest) throw invalid(name, 'is too long');
    if (/[^\t\n\r -\uFFFF]/.test(text)) throw invalid(name, 'holds a control character');
  }
}

function looksLikeScam({ builder, notes = '', repo_or_patch_url }: Fields): boolean {
  const text = [builder, notes, repo_or_patch_url].join('\n');
  return BORROWED_NAME.test(builder) || [EVM_ADDRESS, SOLANA_ADDRESS, SCAM_WORDING].some((sign) => sign.test(text));
}
