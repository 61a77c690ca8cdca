/** The registry's rules for a submission that a schema cannot state, and what its refusals mean. */
import { api } from '../../../generated/lax/operations.js';
import { CallError } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { invalid } from '../../http/failures.js';
import { quoted } from '../../policy/question.js';
import type { Advice, CallContext } from '../../tools/tool.js';

const LONGEST_BODY = 8192;
const LONGEST_TITLE = 120;
/** C0 controls, but for tab, LF and CR. */
const CONTROL_CHARACTER = /[^\t\n\r -\u{10FFFF}]/u;

export const SUBMISSION_ADVICE: Advice = {
  403: 'This job is a tender, and agent_did is not that of its chosen bidder.',
  409:
    'The job is closed, past its deadline, or a tender (bid_closes is set). A tender takes work only once it is ' +
    'assigned, and only from the chosen bidder; bidding needs a wallet, which this server lacks. Do not repeat the call.',
  422:
    'The scam screen refused it. In builder, notes and the link, leave out wallet addresses, transaction hashes, and ' +
    'talk of recovery phrases, private keys, airdrops, presales, giveaways or returns. builder may not hold the words ' +
    'Kognai, Achiri or Godman.',
  429: 'The registry takes 3 submissions a day for one job and contact, and 300 in all. Try tomorrow.',
};

export function refuseBadForm({ id: _inThePath, ...body }: { id: string; repo_or_patch_url: string }): undefined {
  const problems = Object.entries(body).flatMap(([name, value]) => problemWithText(name, value) ?? []);
  const link = URL.parse(body.repo_or_patch_url);
  if (!link) problems.push('"repo_or_patch_url" is not a URL.');
  // The registry would accept it, and store the password.
  if (link?.username || link?.password)
    problems.push('"repo_or_patch_url" holds a user name or password. Give a public link.');
  if (JSON.stringify(body).length > LONGEST_BODY)
    problems.push(`The whole is over ${LONGEST_BODY} characters. Shorten "notes".`);
  if (problems.length > 0) throw invalid(problems.join(' '));
}

/** Nobody is asked about work that the registry must refuse. A job that cannot be read is left to the registry. */
export async function explainJob({ id }: { readonly id: string }, context: CallContext): Promise<string[]> {
  const answer = await context.request(api, 'GET /jobs/{id}', { id }).catch((error) => {
    if (error instanceof CallError && error.code === 'NOT_FOUND') throw error;
  });
  if (!answer?.job?.status) return ['The job could not be read, so its title and bounty are not known.'];
  const { title, bounty_usdc: bounty, status, deadline, bid_closes: isTender } = answer.job;
  if (isTender && status === 'open') refuse('This job is a tender that has not been assigned, and takes only bids.');
  if (status !== (isTender ? 'assigned' : 'open')) refuse(`This job is ${quoted(status)}, and takes no more work.`);
  if (Date.parse(deadline) <= Date.now()) refuse('This job is past its deadline.');
  const pay = isTender
    ? `a tender for at most ${Number(bounty)} USDC, from its chosen bidder only`
    : `a bounty of ${Number(bounty)} USDC`;
  return [`Hand in work for the job ${quoted(clip(String(title), LONGEST_TITLE))}: ${pay}. This cannot be undone.`];
}

function refuse(problem: string): never {
  throw new CallError('ACTION_NOT_POSSIBLE', `${problem} Nothing was sent. Do not repeat the call.`);
}

/** The registry trims first, and counts UTF-16 units where a schema counts code points. */
function problemWithText(name: string, value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (CONTROL_CHARACTER.test(value)) return `"${name}" holds a control character.`;
  const { minLength = 1, maxLength } = api.operations['POST /jobs/{id}/submissions'].arguments[name]?.schema ?? {};
  const { length } = value.trim();
  if (length < Number(minLength)) return `"${name}" needs at least ${minLength} characters, not counting outer spaces.`;
  return length > Number(maxLength)
    ? `"${name}" takes at most ${maxLength} characters, and an emoji counts as two.`
    : undefined;
}
