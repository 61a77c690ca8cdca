/** `specgate/runtime`: all that generated code needs. It loads no MCP code. */
export { CallError, ConfigError } from '../common/errors.js';
export { type ClientOptions, createTypedClient, type RoutedService, type TypedClient } from './client.js';
export type { Fetch } from './connection.js';
export type * from './operation.js';
