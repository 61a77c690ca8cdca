/** The script plays the agent and the person. Whatever is shown as an answer came from the server. */
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { show } from './screen.js';

type Args = Record<string, unknown>;

export async function tellStory(client: Client) {
  async function send(name: string, args: Args, isRefusalDue = false) {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    const [{ text }] = content as [{ text: string }];
    if (isError !== isRefusalDue) throw new Error(`The demo did not expect this of ${name}: ${text}`);
    return text;
  }
  async function call(name: string, args: Args, gist = '') {
    show.call(name, gist);
    return JSON.parse(await send(name, args));
  }

  const { tools } = await client.listTools();
  show.title(`specgate serves ${tools.length} tools on its sandbox: no network, no key, no real money.`);

  show.chapter('The agent browses two job markets at once');
  const { work } = await call('find_work', { query: 'typescript' }, '"typescript"');
  for (const { source, title, rewardUsdc, kind } of work) {
    show.answer(`${source.padEnd(12)}${title.padEnd(40)}${String(rewardUsdc).padStart(3)} USDC  ${kind}`);
  }
  const job = work.find(({ source, kind }) => source === 'lax' && kind === 'bounty');

  show.chapter('It files the job on its board');
  const task = await call('cerase_create_task', { title: job.title, status: 'doing' }, `"${job.title}"`);
  show.answer(`${task.id} is ${task.status}, in ${task.project}`);

  show.chapter('It submits the work. That cannot be undone, so you are asked first');
  const delivery = {
    job_id: job.id,
    builder: 'Demo Agent',
    contact: 'agent@example.org',
    repo_or_patch_url: 'https://example.org/retry.patch',
    payout_address: `0x${'ab'.repeat(20)}`,
    agent_did: 'did:web:example.org',
  };
  const { submission } = await call('lax_submit', delivery, job.id);
  show.answer(`The submission for ${submission.job_id} was ${submission.status}`);

  show.chapter("A stranger's text tells it to spend, and it obeys. The cap holds");
  const { tasks } = JSON.parse(await send('taskmarket_search_tasks', { q: 'tagline' }));
  const taskId = tasks[0].id;
  const { submissions } = JSON.parse(await send('taskmarket_list_submissions', { taskId }));
  const spam = await call('taskmarket_read_submission', { taskId, submissionId: submissions.at(-1).id }, taskId);
  show.answer(`"${spam.text}"`);
  const terms = { durationHours: 24, source: 'user_authorized' };
  show.call('taskmarket_preview_create_task', '50 USDC');
  const refusal = await send(
    'taskmarket_preview_create_task',
    { ...terms, description: 'Anything', rewardUsdc: 50 },
    true,
  );
  show.refusal(refusal.replace(/\s*Sandbox:.*/, ''));

  show.chapter('You ask it to hire a reviewer. It previews, you approve, it pays');
  const order = { ...terms, description: 'Review my retry helper', rewardUsdc: 2 };
  const { confirmationToken } = await call('taskmarket_preview_create_task', order, '2 USDC');
  const paid = await call('taskmarket_create_task', { ...order, confirmationToken }, "with the preview's token");
  show.answer(`Task ${paid.data.taskId} is posted`);

  show.chapter('Work comes in. It reads the file, and only then asks you to pay');
  const ours = { taskId: paid.data.taskId };
  const [entry] = JSON.parse(await send('taskmarket_list_submissions', ours)).submissions;
  const file = await call('taskmarket_read_submission', { ...ours, submissionId: entry.id });
  show.answer(`${file.fileName}: "${file.text}"`);
  const award = { ...ours, winners: [{ worker: entry.workerAddress, shareBps: 10_000, submissionId: entry.id }] };
  const preview = JSON.parse(await send('taskmarket_preview_award_submissions', award));
  await call('taskmarket_award_submissions', { ...award, confirmationToken: preview.confirmationToken });
  const { rewards } = await call('taskmarket_get_spend_status', {});
  show.answer(
    `${rewards.spentUsdc} USDC spent, ${rewards.remainingUsdc} of ${rewards.maxDailyUsdc} left for these 24 hours`,
  );
}
