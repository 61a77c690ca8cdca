/** specgate alone: each feature through each interface, at its usual size and far past it. */
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { type Contender, specgate } from './contenders.js';
import { ledgerRows, postgresRows } from './ledger.js';
import { milliseconds, type Row, repeat, row, timed } from './sampling.js';
import type { Result, Session } from './sessions.js';
import { callsPerSecond, checkedGet, httpOf, specgateGenerate, stdioOf, WARM_UP } from './side-by-side.js';
import { specOf } from './spec.js';
import { CLI, type Workshop } from './workshop.js';

type Caller = Pick<Session, 'call'> & { close(): unknown };

const ANSWERS = { '1 KB': 1, '1 MB': 1000, '15 MB': 15_000 };
const node = process.execPath;

export const wideMeasures: Record<string, (workshop: Workshop, rounds: number) => Promise<Row[]>> = {
  async answers(workshop, rounds) {
    const server = specgate('--spec', workshop.spec);
    const interfaces = { stdio: stdioOf, HTTP: httpOf, library: inProcess, shell: inShell };
    const rows: Row[] = [];
    for (const [name, open] of Object.entries(interfaces)) {
      const caller = await open(workshop, server);
      await callsPerSecond(caller, server.get, 1);
      for (const [size, limit] of Object.entries(ANSWERS)) {
        rows.push(
          row(`Redact and fit an answer: ${name}`, size, await timed(rounds, () => checkedList(caller, limit))),
        );
      }
      await caller.close();
    }
    return rows;
  },

  async stall(workshop, rounds) {
    const server = specgate('--spec', workshop.spec);
    const session = await httpOf(workshop, server);
    await callsPerSecond(session, server.get, 1);
    async function longestWait(limit: number) {
      let [isDone, longest] = [false, 0];
      const large = checkedList(session, limit).finally(() => {
        isDone = true;
      });
      while (!isDone) longest = Math.max(longest, await milliseconds(() => checkedGet(session, server.get)));
      return large.then(() => longest);
    }
    const rows: Row[] = [];
    for (const size of ['1 MB', '15 MB']) {
      rows.push(row("Another caller's longest wait", size, await repeat(rounds, () => longestWait(ANSWERS[size]))));
    }
    await session.close();
    return rows;
  },

  ledger: ({ home }, rounds) => ledgerRows(join(home, 'ledger'), rounds),

  postgres: (_, rounds) => postgresRows(rounds),

  async rules(workshop, rounds) {
    const spec = workshop.write('many.json', specOf(workshop.upstream, 100));
    const names = readFileSync(spec, 'utf8').match(/(?<="operationId":")(create|update|delete)\w+/g);
    const rows: Row[] = [];
    for (const count of [5, 500, 5000]) {
      const rules = Array.from(
        { length: count },
        (_, at) => `- { decision: deny, tools: "${names[at % names.length]}*" }`,
      );
      const policy = workshop.write(`rules-${count}.yaml`, ['rules:', ...rules].join('\n'));
      const server: Contender = {
        ...specgate('--spec', spec, '--allow-writes', '--config', policy),
        get: (id) => ['call_read_operation', { operation: 'getOrder', arguments: { id } }],
      };
      const session = await stdioOf(workshop, server);
      assert.match((await session.call('deleteOrder', { id: '1' })).content[0].text, /^WRITE_BLOCKED/);
      await callsPerSecond(session, server.get, 1, WARM_UP);
      const starts = await timed(rounds, async () => (await stdioOf(workshop, server)).close());
      const calls = await repeat(rounds, async () => 1000 / (await callsPerSecond(session, server.get, 1)));
      rows.push(
        row('Start with 3,000 operations', `${count.toLocaleString('en')} rules`, starts),
        row('Call with 3,000 operations', `${count.toLocaleString('en')} rules`, calls),
      );
      await session.close();
    }
    return rows.sort(([one], [other]) => other.localeCompare(one));
  },

  async github(workshop, rounds) {
    const server = specgate('--spec', workshop.github, '--base-url', workshop.upstream);
    const start = async () => (await stdioOf(workshop, server)).close();
    const first = await timed(1, start);
    await (await stdioOf(workshop, server)).stop();
    const later = await timed(rounds, start);
    const session = await stdioOf(workshop, server);
    async function search() {
      const { content } = await session.call('search_operations', { query: 'list the issues of a repository' });
      assert(content[0].text.includes('GET /repos/{owner}/{repo}/issues'), content[0].text);
    }
    const searches = [await timed(1, search), await timed(rounds, search)];
    await session.close();
    const jobs = ['First start', 'Second start', 'First search', 'Later search'];
    return [first, later, ...searches].map((samples, index) => row(jobs[index], "GitHub's spec", samples));
  },

  async shell({ run }, rounds) {
    const rows: Row[] = [];
    for (const words of ['--help', 'tools --sandbox', 'call lax_list_jobs {} --sandbox']) {
      rows.push(row(`\`specgate ${words}\``, '–', await timed(rounds, () => run([node, CLI, ...words.split(' ')]))));
    }
    return rows;
  },

  async generator(workshop) {
    const rows: Row[] = [];
    for (const times of [1, 10, 100]) {
      const spec = workshop.write(`shop-${times}.json`, specOf(workshop.upstream, times));
      const samples = await timed(1, () => workshop.run(specgateGenerate(workshop, node, `shop-${times}`, spec)));
      rows.push(row('`specgate generate`', `${(times * 30).toLocaleString('en')} operations`, samples));
    }
    return rows;
  },
};

/** The result begins as the answer does, fits, and has lost its secrets. */
async function checkedList({ call }: Pick<Session, 'call'>, limit: number) {
  const { isError, content } = await call('listOrder', { limit });
  const [{ text }] = content;
  assert(!isError && text.includes('row-0') && !text.includes('key-0') && text.length < 40_000, text.slice(0, 500));
}

async function inProcess({ spec, home }: Workshop): Promise<Caller> {
  process.env.XDG_CACHE_HOME = join(home, '.cache');
  const { createServer, loadSpecOverlay } = await import('../../../dist/index.js');
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'bench', version: '0' });
  await Promise.all([createServer({ overlays: [await loadSpecOverlay(spec)] }).connect(theirs), client.connect(ours)]);
  return {
    call: (name, args) => client.callTool({ name, arguments: args }) as Promise<Result>,
    close: () => client.close(),
  };
}

function inShell({ run, spec }: Workshop): Caller {
  async function call(name: string, args: object) {
    const { stdout } = await run([node, CLI, 'call', name, JSON.stringify(args), '--spec', spec]);
    return { content: [{ text: stdout }] } as Result;
  }
  return { call, close() {} };
}
