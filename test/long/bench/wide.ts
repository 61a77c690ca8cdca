/** specgate alone: each feature at its usual size, and far past it. */
import assert from 'node:assert';
import { succeed } from './calls.js';
import { openStdio, specgate, specgateGenerate } from './contenders.js';
import { features } from './features.js';
import { guards, makeRules } from './guards.js';
import type { Measure } from './report.js';
import { timed } from './sampling.js';
import { specOf } from './spec.js';
import { consoleApi, ledger, postgres } from './store.js';
import { CLI } from './workshop.js';

const node = process.execPath;

export const wide: Record<string, Measure> = {
  features,
  guards,
  ledger,
  postgres,
  console: consoleApi,

  async rules({ workshop, report }) {
    const spec = workshop.write('many.json', specOf(workshop.upstream, 100));
    for (const count of [0, 500, 5000]) {
      const policy = workshop.write(`rules-${count}.json`, JSON.stringify({ rules: makeRules(count) }, null, 1));
      const open = () => openStdio(workshop, specgate('--spec', spec, '--allow-writes', '--config', policy));
      await (await open()).stop();
      const starts = await timed(3, async () => (await open()).close());
      report.time('Start with 3,000 operations', `${count.toLocaleString('en')} rules with conditions`, starts);
    }
  },

  async github({ workshop, report, rounds }) {
    const open = () => openStdio(workshop, specgate('--spec', workshop.github, '--base-url', workshop.upstream));
    const time = async (job: string, times: number, work: () => unknown) =>
      report.time(job, "GitHub's spec", await timed(times, work));
    let session: Awaited<ReturnType<typeof open>>;
    async function search() {
      const text = await succeed(session, 'search_operations', { query: 'list the issues of a repository' });
      assert(text.includes('/repos/{owner}/{repo}/issues'), text);
    }
    await time('First start', 1, async () => {
      session = await open();
    });
    await session.stop();
    await time('Later start', rounds, async () => (await open()).close());
    session = await open();
    await time('First search', 1, search);
    await time('Later search', rounds, search);
  },

  async shell({ workshop: { run }, report, rounds }) {
    for (const words of ['--help', 'tools --sandbox', 'call lax_list_jobs {} --sandbox']) {
      report.time(`\`specgate ${words}\``, '–', await timed(rounds, () => run([node, CLI, ...words.split(' ')])));
    }
  },

  async generator({ workshop, report }) {
    for (const times of [1, 10, 100]) {
      const spec = workshop.write(`shop-${times}.json`, specOf(workshop.upstream, times));
      const samples = await timed(1, () => workshop.run(specgateGenerate(workshop, node, `shop-${times}`, spec)));
      report.time('`specgate generate`', `${(times * 30).toLocaleString('en')} operations`, samples);
    }
  },
};
