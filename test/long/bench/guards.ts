/** What each setting adds to a read, against a server that has none of them. */
import assert from 'node:assert';
import { startPostgres } from '../../real/support/postgres.js';
import { checkedGet, type Load, measureLoads } from './calls.js';
import { type Contender, openHttp, openStdio, specgate } from './contenders.js';
import { judge, type Measure } from './report.js';
import { figure } from './sampling.js';
import type { Session } from './sessions.js';
import { KINDS } from './spec.js';
import type { Workshop } from './workshop.js';

interface Setting extends Pick<Contender, 'env' | 'token'>, Pick<Load, 'pace'> {
  readonly policy?: object;
  readonly isHttpOnly?: boolean;
  readonly atMost?: number;
  /** Shows that the setting was in force. */
  verify?(session: Session): Promise<void>;
}

const BASELINE = 'None';
/** For the two whose ratio has a target, which is a small difference. */
const CAREFUL = { roundMs: 600 };
const AUDIENCE = 'http://127.0.0.1/mcp';

const refuses =
  (tool: string, id: string, code: RegExp): Setting['verify'] =>
  async ({ call }) =>
    assert.match((await call(tool, { id })).content[0].text, code);

/** One rule in a hundred is about the tool that is called. */
export function makeRules(count: number) {
  const others = KINDS.flatMap((kind) => ['get', 'update', 'delete'].map((verb) => verb + kind)).slice(1);
  return Array.from({ length: count }, (_, at) => ({
    decision: 'deny',
    tools: at % 100 === 0 ? 'getOrder' : others[at % others.length],
    when: `args.id == "blocked-${at}"`,
  }));
}

function withRules(count: number): Setting {
  return { policy: { rules: makeRules(count) }, verify: refuses('getOrder', 'blocked-400', /^WRITE_BLOCKED/) };
}

function withScope(count: number): Setting {
  const reads = [...Array.from({ length: count - 1 }, (_, at) => `/invoices/${at}-*`), '/orders/id-*'];
  return { policy: { scope: { reads } }, verify: refuses('getOrder', 'other', /^OUT_OF_SCOPE/) };
}

function withLimits(count: number): Setting {
  const limits = Array.from({ length: count }, (_, at) => ({ tools: 'getOrder', calls: 1_000_000, per: `${at + 1}h` }));
  return {
    // It waits for its store, so a full warm-up would take minutes.
    pace: { warmUp: { calls: 300, ms: 700 } },
    policy: { limits: [...limits, { tools: 'getInvoice', calls: 1, per: '1h' }] },
    async verify(session) {
      await session.call('getInvoice', { id: 'id-1' });
      await refuses('getInvoice', 'id-1', /^RATE_LIMITED/)(session);
    },
  };
}

function withTraces({ upstream }: Workshop): Setting {
  const countExports = async () => Number(await (await fetch(`${upstream}/v1/traces`)).text());
  return {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: upstream },
    verify: async () => assert((await countExports()) > 0, 'No span was exported.'),
  };
}

export const guards: Measure = async ({ workshop, report, rounds }) => {
  const { url: databaseUrl } = await startPostgres(workshop.openWorkspace('postgres'), { fsync: 'on' });
  const issuer = await (await import('../../support/issuer.js')).startIssuer();
  const settings: Record<string, Setting> = {
    [BASELINE]: { pace: CAREFUL },
    '500 rules with conditions, of which 5 apply': { ...withRules(500), atMost: 1.1, pace: CAREFUL },
    '5,000 rules with conditions, of which 50 apply': withRules(5000),
    'A scope of 10 paths': withScope(10),
    'A scope of 100 paths': withScope(100),
    '1 limit, on SQLite': withLimits(1),
    '10 limits, on SQLite': withLimits(10),
    '1 limit, on PostgreSQL': { ...withLimits(1), env: { SPECGATE_DATABASE_URL: databaseUrl } },
    'Traces and metrics': withTraces(workshop),
    '`auth`': {
      policy: { auth: { issuer: issuer.url, audience: AUDIENCE } },
      env: { SPECGATE_TOKEN: undefined },
      token: await issuer.sign({ sub: 'alice', aud: AUDIENCE }),
      isHttpOnly: true,
    },
  };

  const results = [];
  for (const open of [openStdio, openHttp]) {
    const sessions = new Map<string, Session>();
    const loads = new Map<string, Load>();
    for (const [name, { policy = {}, env, token, isHttpOnly, pace }] of Object.entries(settings)) {
      if (isHttpOnly && open !== openHttp) continue;
      const folder = `guards/${results.length}-${loads.size}`;
      const config = workshop.write(`${folder}/policy.json`, JSON.stringify({ ...policy, stateDir: 'state' }, null, 1));
      const server = { ...specgate('--spec', workshop.spec, '--allow-writes', '--config', config), env, token };
      const session = await open(workshop, server);
      sessions.set(name, session);
      loads.set(name, { work: () => checkedGet(session, server.get), cpuMs: session.cpuMs, pace });
    }
    results.push(await measureLoads(loads, { warmUp: { calls: 6000, ms: 3000 }, rounds, roundMs: 150, width: 16 }));
    for (const [name, session] of sessions) {
      await settings[name].verify?.(session);
      await session.close();
    }
  }
  issuer.stop();

  const head = [
    'Setting',
    ...['stdio', 'HTTP'].flatMap((name) => [`${name} calls a second`, 'CPU time, µs']),
    'Target',
  ];
  for (const [name, { atMost }] of Object.entries(settings)) {
    const ratios = results.map(({ cpu }) => cpu.get(name)?.[0] / cpu.get(BASELINE)[0]);
    const cells = results.flatMap(({ clock, cpu }, at) =>
      cpu.has(name)
        ? [
            figure(clock.get(name).map((ms) => 1000 / ms)),
            `${figure([cpu.get(name)[0] * 1000])} (${ratios[at].toFixed(2)}×)`,
          ]
        : ['–', '–'],
    );
    report.add(head, [name, ...cells, atMost ? judge(`≤ ${atMost}×`, Math.max(...ratios) <= atMost) : '–']);
  }
};
