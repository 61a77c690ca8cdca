export {
  createHttpHandler,
  createLaxMcpServer,
  createServer,
  type LaxServerOptions,
  startHttp,
} from './app/factories.js';
export type { ServerOptions } from './app/options.js';
export { loadSpecOverlay } from './app/spec/index.js';
export { VERSION } from './app/version.js';
export { runCli } from './cli/run.js';
export { CallError, ConfigError } from './common/errors.js';
export type { Budget } from './policy/budget.js';
export type { Offer, Payment } from './policy/ledger.js';
export type { Outcome } from './policy/pay-once.js';
export type { AuditEvent } from './privacy/audit.js';
export {
  argumentsOf,
  type CallContext,
  confirmedPair,
  defineOverlay,
  defineTool,
  type Host,
  type Overlay,
  optional,
  required,
  type Tool,
} from './tools/index.js';
