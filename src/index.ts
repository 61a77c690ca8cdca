export {
  createHttpHandler,
  createLaxMcpServer,
  createServer,
  type LaxServerOptions,
  loadSpecOverlay,
  type SpecOptions,
  startHttp,
} from './app/factories.js';
export type { ServerOptions } from './app/options.js';
export type { AuditEvent } from './audit/audit-log.js';
export { runCli } from './cli/run.js';
export { CallError, ConfigError } from './common/errors.js';
export { VERSION } from './common/version.js';
export type { Budget } from './payments/budget.js';
export { confirmedPair } from './payments/confirmed-pair.js';
export type { Offer, Payment } from './payments/ledger.js';
export type { Outcome } from './payments/pay-once.js';
export {
  argumentsOf,
  type CallContext,
  defineOverlay,
  defineTool,
  type Host,
  type Overlay,
  optional,
  required,
  type Tool,
} from './tools/index.js';
