/** `specgate/runtime`: all that generated code needs. It loads no MCP code. */
export { CallError, ConfigError } from '../common/errors.js';
export type * from '../openapi/operation.js';
export { lazyValidators, type ValidatorTable } from '../openapi/validators.js';
export { type ClientOptions, createTypedClient, type RoutedService } from './client.js';
export type { TypedClient } from './client-types.js';
export type { Fetch } from './connection.js';
