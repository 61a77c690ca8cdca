/**
 * Traces and metrics over OTLP. A call's are made from its audit event, and so hold nothing more. No provider is made
 * global, since a program that imports us may have its own.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Attributes,
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  type Meter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { getNumberFromEnv, W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, type MetricReader, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, BatchSpanProcessor, type SpanProcessor } from '@opentelemetry/sdk-trace-base';
import { CallError } from '../common/errors.js';
import { SERVER_INFO } from '../common/version.js';
import type { AuditEvent } from './audit-log.js';
import type { CallSpan, Exports, Protocol, Telemetry } from './telemetry.js';

/** What the store holds, whichever process put it there. */
export interface StoreFigures {
  readonly waitingApprovals: number;
  /** In base units, since the ledger began. */
  readonly budgets: readonly { readonly name: string; readonly paid: bigint; readonly held: bigint }[];
}

type Count = (event: AuditEvent) => void;

const LONGEST_FLUSH_MS = 1000;
const DURATION_BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

const propagator = new W3CTraceContextPropagator();

export async function startTelemetry(exports: Exports, readStore: () => Promise<StoreFigures>): Promise<Telemetry> {
  const { name, version } = SERVER_INFO;
  const resource = defaultResource()
    .merge(resourceFromAttributes({ 'service.name': name, 'service.version': version }))
    // Replicas with one name would overwrite each other's counters.
    .merge(resourceFromAttributes({ 'service.instance.id': crypto.randomUUID() }))
    .merge(detectResources({ detectors: [envDetector] }));
  const spanProcessors = exports.traces ? [await createSpanProcessor(exports.traces)] : [];
  const readers = exports.metrics ? [await createMetricReader(exports.metrics)] : [];
  const traces = new BasicTracerProvider({ resource, spanProcessors });
  const metrics = new MeterProvider({ resource, readers });
  const tracer = traces.getTracer(name, version);
  const meter = metrics.getMeter(name, version);
  const count = countCalls(meter);
  observeStore(meter, readStore);

  return {
    startCall(traceparent) {
      const parent = propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
      if (exports.traces) return startCall(tracer, parent, SpanKind.SERVER, count);
      return countWithoutTracing(count);
    },
    async flush() {
      const flushed = Promise.allSettled([traces.forceFlush(), metrics.forceFlush()]);
      await Promise.race([flushed, sleep(LONGEST_FLUSH_MS, undefined, { ref: false })]);
    },
  };
}

async function createSpanProcessor(protocol: Protocol): Promise<SpanProcessor> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  return new BatchSpanProcessor(new OTLPTraceExporter());
}

async function createMetricReader(protocol: Protocol): Promise<MetricReader> {
  const { OTLPMetricExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-metrics-otlp-http')
    : import('@opentelemetry/exporter-metrics-otlp-proto'));
  const interval = getNumberFromEnv('OTEL_METRIC_EXPORT_INTERVAL') ?? 0;
  return new PeriodicExportingMetricReader({
    exporter: new OTLPMetricExporter(),
    ...(interval > 0 && { exportIntervalMillis: interval }),
  });
}

function startCall(tracer: Tracer, parent: Context, kind: SpanKind, count: Count): CallSpan {
  const span = tracer.startSpan('tools/call', { kind }, parent);
  const context = trace.setSpan(parent, span);
  return {
    startCall: () => startCall(tracer, context, SpanKind.INTERNAL, count),
    traceRequests:
      (route) =>
      async ({ method, origin, headers }, send) => {
        const attributes = {
          'http.request.method': method,
          'url.template': route,
          'server.address': new URL(origin).hostname,
        };
        const request = tracer.startSpan(
          route ? `${method} ${route}` : method,
          { kind: SpanKind.CLIENT, attributes },
          context,
        );
        const fail = (type: string): unknown =>
          request.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
        propagator.inject(trace.setSpan(context, request), headers, defaultTextMapSetter);
        try {
          const response = await send();
          request.setAttribute('http.response.status_code', response.status);
          if (response.status >= 400) fail(String(response.status));
          return response;
        } catch (error) {
          fail(error instanceof CallError ? error.code : '_OTHER');
          throw error;
        } finally {
          request.end();
        }
      },
    end(event, isCounted) {
      if (event.outcome === 'error') span.setStatus({ code: SpanStatusCode.ERROR });
      span.updateName(`tools/call ${event.tool}`).setAttributes(describeCall(event)).end();
      if (isCounted) count(event);
    },
  };
}

function countWithoutTracing(count: Count): CallSpan {
  const span: CallSpan = {
    startCall: () => span,
    traceRequests: () => undefined,
    end: (event, isCounted) => isCounted && count(event),
  };
  return span;
}

/** The names are those of OpenTelemetry's conventions for MCP, where it has any. */
function describeCall(event: AuditEvent): Attributes {
  return {
    'mcp.method.name': 'tools/call',
    'gen_ai.tool.name': event.tool,
    'enduser.id': event.caller,
    'error.type': event.code,
    'specgate.call.id': event.callId,
    'specgate.effect': event.effect,
    'specgate.outcome': event.outcome,
    'specgate.rule': event.rule,
    'specgate.approval.id': event.approval?.id,
    'specgate.ledger.id': event.ledgerId,
    'specgate.amount': event.amountBaseUnits,
  };
}

/** No metric is labelled with the caller, whose values have no bound. */
function countCalls(meter: Meter): Count {
  const calls = meter.createCounter('specgate.calls', { unit: '{call}', description: 'Calls that have ended' });
  const refusals = meter.createCounter('specgate.refusals', {
    unit: '{call}',
    description: 'Calls that a guard refused',
  });
  const durations = meter.createHistogram('specgate.call.duration', {
    unit: 's',
    description: 'How long calls took',
    advice: { explicitBucketBoundaries: DURATION_BUCKETS },
  });
  return ({ tool, outcome, code, durationMs }) => {
    calls.add(1, { 'gen_ai.tool.name': tool, 'specgate.outcome': outcome });
    durations.record(durationMs / 1000, { 'gen_ai.tool.name': tool });
    if (outcome === 'refused') refusals.add(1, { 'gen_ai.tool.name': tool, 'error.type': code });
  };
}

function observeStore(meter: Meter, readStore: () => Promise<StoreFigures>): void {
  const waiting = meter.createObservableGauge('specgate.approvals.waiting', {
    unit: '{call}',
    description: 'Calls that wait for a person',
  });
  const spend = meter.createObservableGauge('specgate.spend', {
    description: 'What each budget has paid and holds, in base units',
  });
  meter.addBatchObservableCallback(
    async (result) => {
      const { waitingApprovals, budgets } = await readStore();
      result.observe(waiting, waitingApprovals);
      for (const { name, paid, held } of budgets) {
        result.observe(spend, Number(paid), { 'specgate.budget': name, 'specgate.payment.status': 'paid' });
        result.observe(spend, Number(held), { 'specgate.budget': name, 'specgate.payment.status': 'held' });
      }
    },
    [waiting, spend],
  );
}
