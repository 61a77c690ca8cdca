import { expect, it, onTestFinished, vi } from 'vitest';
import { readExports } from '../../src/audit/telemetry.js';
import { built, setVariables } from '../app/serve-api.js';
import { AUTHORIZED, overHttp, send, TOKEN, toolCall } from '../mcp/support.js';
import { document, operation, parameter, specFile } from '../overlays/spec/serve-spec.js';
import { previewTask } from '../support/console.js';
import { call, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const ENDPOINT = 'http://127.0.0.1:1';
const both = { traces: 'http/protobuf', metrics: 'http/protobuf' };

it.each([
  [{}, undefined, 0],
  [{ OTEL_SERVICE_NAME: 'gate', OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, undefined, 0],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ENDPOINT }, both, 0],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' }, undefined, 0],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ENDPOINT, OTEL_TRACES_EXPORTER: 'none' }, { metrics: both.metrics }, 0],
  [
    { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    { traces: 'http/json' },
    0,
  ],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined, 2],
  [{ OTEL_TRACES_EXPORTER: 'console' }, undefined, 1],
])('reads the variables %j', (env, exports, warnings) => {
  const warn = vi.fn();
  expect([readExports(env, warn), warn.mock.calls.length]).toEqual([exports, warnings]);
});

const toObject = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

async function serveTraced(options, respond?) {
  const collector = await startUpstream(respond);
  setVariables({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' });
  const server = await built.startHttp({ port: 0, token: TOKEN, stateDir: scratchFolder(), ...options });
  onTestFinished(() => server.close());
  const readSent = (path) => collector.requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body));
  async function collect() {
    await server.close();
    await vi.waitUntil(() => readSent('/v1/traces').length > 0 && readSent('/v1/metrics').length > 0, {
      timeout: 30_000,
    });
    const spans = readSent('/v1/traces').flatMap(({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans);
    const { metrics } = readSent('/v1/metrics').at(-1).resourceMetrics[0].scopeMetrics[0];
    const readPoints = ({ sum, gauge, histogram }) => (sum ?? gauge ?? histogram).dataPoints;
    return {
      text: JSON.stringify(collector.requests),
      spans: spans.map((span) => ({ ...span, attributes: toObject(span.attributes) })),
      metrics: Object.fromEntries(
        metrics.map((metric) => [
          metric.name,
          readPoints(metric).map((point) => [
            ...Object.values(toObject(point.attributes)),
            point.asDouble ?? point.count,
          ]),
        ]),
      ),
    };
  }
  return { url: server.url, collect };
}

const parameters = [parameter('path', 'name'), parameter('query', 'q')];
const spec = specFile(document({ '/people/{name}': { get: operation('find', { parameters }) } }));
const args = { name: 'private-name', q: 'private-query' };
const [TRACE, PARENT] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
const traceparent = `00-${TRACE}-${PARENT}-01`;

it("joins the client's trace, passes it on with each attempt, and holds no argument or answer", async () => {
  const upstream = await startUpstream(() =>
    upstream.requests.length === 1
      ? new Response('private-error', { status: 503, headers: { 'retry-after': '0' } })
      : { said: 'private-answer' },
  );
  const { url, collect } = await serveTraced({ retries: 1, apis: { api: { spec, baseUrl: upstream.url } } });
  await send(url, toolCall('find', args), {
    headers: { ...AUTHORIZED, traceparent, tracestate: 'a=private', baggage: 'a=private' },
  });
  for (const connect of Object.values(overHttp))
    await (await connect(url)).callTool({ name: 'find', arguments: args, _meta: { traceparent } });
  await send(url, toolCall('private-tool'), { headers: { ...AUTHORIZED, traceparent: 'private' } });

  const { spans, text } = await collect();
  const calls = spans.filter(({ name }) => name === 'tools/call find');
  expect(calls).toMatchObject(
    Array(4).fill({ traceId: TRACE, parentSpanId: PARENT, attributes: { 'specgate.outcome': 'success' } }),
  );
  const requests = spans.filter(({ name }) => name === 'GET /people/{name}');
  expect(requests.map(({ parentSpanId }) => parentSpanId)).toEqual([calls[0], ...calls].map(({ spanId }) => spanId));
  expect(requests[0].attributes).toMatchObject({ 'http.response.status_code': 503, 'error.type': '503' });
  expect(upstream.requests.map(({ headers }) => [headers.traceparent, headers.tracestate, headers.baggage])).toEqual(
    requests.map(({ spanId }) => [`00-${TRACE}-${spanId}-01`, undefined, undefined]),
  );
  expect(spans.at(-1)).toMatchObject({ name: 'tools/call (unknown)', attributes: { 'error.type': 'UNKNOWN_TOOL' } });
  expect(text).not.toMatch(new RegExp(`private|${TOKEN}`));
});

it('counts calls, refusals, waiting approvals and spend', async () => {
  const { url, collect } = await serveTraced({
    sandbox: true,
    rules: [
      { decision: 'allow', tools: 'taskmarket_create_task' },
      { decision: 'ask', tools: 'cerase_create_project' },
    ],
  });
  const client = await overHttp['1.x over HTTP'](url);
  await call(client, 'taskmarket_create_task', await previewTask(client, 'Draw a logo', 2));
  for (const name of ['One', 'Two', 'Two']) await call(client, 'cerase_create_project', { name });

  const { metrics } = await collect();
  expect(metrics['specgate.calls']).toContainEqual(['taskmarket_create_task', 'success', 1]);
  expect(metrics['specgate.refusals']).toEqual([['cerase_create_project', 'APPROVAL_REQUIRED', 3]]);
  expect(metrics['specgate.approvals.waiting']).toEqual([[2]]);
  expect(metrics['specgate.spend']).toContainEqual([expect.any(String), 'paid', 2_000_000]);
});

it('ends a call, and the process, while the collector never answers', async () => {
  const [collector, upstream] = [await startUpstream(() => undefined), await startUpstream(() => ({ found: 1 }))];
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_TIMEOUT: '600000' };
  const { code, stdout } = await runCli(
    ['call', 'find', JSON.stringify(args), '--spec', spec, '--base-url', upstream.url],
    { env },
  );
  expect([code, stdout]).toEqual([0, '{"found":1}\n']);
  expect(collector.requests.map(({ headers }) => headers['content-type'])).toContain('application/x-protobuf');
});

it('passes no trace upstream unless it is asked to trace', async () => {
  const upstream = await startUpstream();
  const server = await built.startHttp({ port: 0, apis: { api: { spec, baseUrl: upstream.url } } });
  onTestFinished(() => server.close());
  await send(server.url, toolCall('find', args), { headers: { traceparent } });
  expect(upstream.requests.map(({ headers }) => headers.traceparent)).toEqual([undefined]);
});
