/** What the pipeline sees of traces and metrics, and whether the standard variables ask for any. It loads no SDK. */
import type { SendOptions } from '../http/connection.js';
import type { Environment } from '../settings/sources.js';
import type { AuditEvent } from './audit-log.js';

export interface Telemetry {
  /** `traceparent` is the client's, as it came. */
  startCall(traceparent?: string): CallSpan;
  /** Resolves when all is exported, or the collector has had its time. */
  flush(): Promise<void>;
}

export interface CallSpan {
  /** For a call that this one makes. */
  startCall(): CallSpan;
  /** For the requests to one path, as the spec writes it. */
  traceRequests(route?: string): SendOptions['trace'];
  /** A call that another has taken the place of is not counted. */
  end(event: AuditEvent, isCounted: boolean): void;
}

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** The protocol of each signal that is exported. */
export interface Exports {
  readonly traces?: Protocol;
  readonly metrics?: Protocol;
}

/** The variables may be meant for the program that started this one, so what cannot be honoured stops no start-up. */
export function readExports(env: Environment, warn: (line: string) => void): Exports | undefined {
  const read = (name: string): string | undefined => env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  function chooseProtocol(signal: 'TRACES' | 'METRICS'): Protocol | undefined {
    const readOtlp = (name: string): string | undefined =>
      read(`EXPORTER_OTLP_${signal}_${name}`) ?? read(`EXPORTER_OTLP_${name}`);
    const exporters = read(`${signal}_EXPORTER`) ?? (readOtlp('ENDPOINT') ? 'otlp' : 'none');
    if (exporters === 'none') return undefined;
    const wanted = readOtlp('PROTOCOL') ?? PROTOCOLS[0];
    const protocol = PROTOCOLS.find((known) => known === wanted);
    if (protocol && exporters.split(/\s*,\s*/).includes('otlp')) return protocol;
    const cure = `Set OTEL_${signal}_EXPORTER to otlp, and OTEL_EXPORTER_OTLP_PROTOCOL to ${PROTOCOLS.join(' or ')}.`;
    warn(`No ${signal.toLowerCase()} are exported, since specgate speaks only OTLP over HTTP. ${cure}`);
    return undefined;
  }
  if (read('SDK_DISABLED') === 'true') return undefined;
  const [traces, metrics] = [chooseProtocol('TRACES'), chooseProtocol('METRICS')];
  return traces || metrics ? { traces, metrics } : undefined;
}
