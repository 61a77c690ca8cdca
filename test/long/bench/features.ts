/** Each kind of call through each interface, at its usual size and at ten times that. */
import assert from 'node:assert';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { type Caller, checkedGet, checkedList, keepWorking, type Load, measureLoads, succeed } from './calls.js';
import { openHttp, openStdio, specgate } from './contenders.js';
import type { Measure } from './report.js';
import { figure, median } from './sampling.js';
import { overSse, type Result, readCpuMs, STATELESS } from './sessions.js';
import { CLI, type Workshop } from './workshop.js';

type Interface = Caller & Pick<Load, 'cpuMs'> & { close(): unknown };

/** `prepare` gives the work that is timed. */
interface Feature {
  readonly job: string;
  readonly sizes: Record<string, number>;
  prepare(caller: Caller, size: number): Load['work'] | Promise<Load['work']>;
}

const listFlags = ({ spec }: Workshop) => ['--spec', spec, '--allow-writes', '--scripts'];
const serve = (workshop: Workshop) => specgate(...listFlags(workshop));
const { get } = specgate();

const INTERFACES: Record<string, (workshop: Workshop) => Interface | Promise<Interface>> = {
  stdio: (workshop) => openStdio(workshop, serve(workshop)),
  [`stdio, ${STATELESS}`]: (workshop) => openStdio(workshop, serve(workshop), STATELESS),
  HTTP: (workshop) => openHttp(workshop, serve(workshop)),
  [`HTTP, ${STATELESS}`]: (workshop) => openHttp(workshop, serve(workshop), STATELESS),
  '`/sse`': (workshop) => overSse((port) => workshop.start(serve(workshop).command(port))),
  Library: openInProcess,
  Shell: openShell,
};

const FEATURES: Feature[] = [
  { job: 'Read a record', sizes: { '0.8 KB': 1 }, prepare: (caller) => () => checkedGet(caller, get) },
  {
    job: 'Write, with the activity record',
    sizes: { '2 KB': 2, '20 KB': 20 },
    prepare(caller, kilobytes) {
      const order = { title: 'A new gate', description: 'Hang it. '.repeat(kilobytes * 111) };
      return async () => assert.match(await succeed(caller, 'createOrder', order), /"stored"/);
    },
  },
  {
    job: 'Write, and restore the masks',
    sizes: { '2 KB': 2, '20 KB': 20 },
    async prepare(caller, kilobytes) {
      const id = `text-${kilobytes}`;
      const { title, description } = JSON.parse(await succeed(caller, 'getOrder', { id }));
      assert(description.includes('[REDACTED]'));
      const order = { id, title, description: `${description}\nOne more line.` };
      return async () => assert.match(await succeed(caller, 'updateOrder', order), /"restored"/);
    },
  },
  {
    job: 'Mask and fit a text',
    sizes: { '100 KB': 100, '1 MB': 1000 },
    prepare: (caller, kilobytes) => async () => {
      const text = await succeed(caller, 'getOrder', { id: `text-${kilobytes}` });
      assert(text.includes('DB_PASSWORD=[REDACTED]') && !text.includes('hunter'), text.slice(0, 500));
    },
  },
  {
    job: 'Mask and fit a list',
    sizes: { '100 KB': 100, '1 MB': 1000, '10 MB': 10_000 },
    prepare: (caller, rows) => () => checkedList(caller, rows),
  },
  {
    job: "Read a list's `part`",
    sizes: { '1 MB': 1000, '10 MB': 10_000 },
    async prepare(caller, limit) {
      await checkedList(caller, limit);
      return async () => assert.match(await succeed(caller, 'listOrder', { limit, part: '/items@500' }), /"row-500"/);
    },
  },
  {
    job: 'Run a script',
    sizes: { '10 reads': 10, '100 reads': 100 },
    prepare(caller, reads) {
      const code = `let sum = 0;
        for (let at = 0; at < ${reads}; at++) sum += (await tools.getOrder({ id: 'id-' + at })).amount;
        return sum;`;
      return async () =>
        assert.equal(JSON.parse(await succeed(caller, 'run_read_script', { code })).result, reads * 1250);
    },
  },
];

export const features: Measure = async ({ workshop, report }) => {
  const rows = FEATURES.flatMap(({ sizes, ...feature }) =>
    Object.entries(sizes).map(([label, size]) => ({ ...feature, label, size, cells: [] })),
  );
  for (const [name, open] of Object.entries(INTERFACES)) {
    const caller = await open(workshop);
    await keepWorking(() => checkedGet(caller, get), { calls: 2000, ms: 1000 });
    // Each call in the shell is a new process, which nothing warms.
    const pace =
      name === 'Shell' ? { rounds: 1, roundMs: 0 } : { warmUp: { calls: 500, ms: 120 }, rounds: 3, roundMs: 100 };
    for (const { prepare, size, cells } of rows) {
      const load = { work: await prepare(caller, size), cpuMs: caller.cpuMs };
      const { clock, cpu } = await measureLoads(new Map([[name, load]]), pace);
      cells.push(`${figure([median(clock.get(name))], 2)} (${figure(cpu.get(name), 2)})`);
    }
    await caller.close();
  }
  for (const { job, label, cells } of rows) {
    report.add(['Milliseconds (of CPU time)', 'Size', ...Object.keys(INTERFACES)], [job, label, ...cells]);
  }
};

async function openInProcess({ spec, home }: Workshop): Promise<Interface> {
  Object.assign(process.env, { XDG_CACHE_HOME: join(home, '.cache'), XDG_DATA_HOME: join(home, 'library') });
  const { createServer, loadSpecOverlay } = await import('../../../dist/index.js');
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'bench', version: '0' });
  const server = createServer({ overlays: [await loadSpecOverlay(spec, { allowWrites: true })], scripts: true });
  await Promise.all([server.connect(theirs), client.connect(ours)]);
  return {
    call: (name, args) => client.callTool({ name, arguments: args }) as Promise<Result>,
    cpuMs: () => readCpuMs(process.pid),
    close: () => client.close(),
  };
}

function openShell(workshop: Workshop): Interface {
  async function call(name: string, args: object) {
    const { stdout } = await workshop.run([
      process.execPath,
      CLI,
      'call',
      name,
      JSON.stringify(args),
      ...listFlags(workshop),
    ]);
    return { content: [{ text: stdout }] } as Result;
  }
  return { call, cpuMs: () => readCpuMs(process.pid, 'children'), close() {} };
}
