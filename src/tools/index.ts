/** What an overlay is written with. */
export { confirmedPair } from '../payments/confirmed-pair.js';
export { type ArgumentValues, argumentsOf, defineTool, optional, required } from './define-tool.js';
export { defineOverlay, type ExposedTool, type Host, type Overlay, type Prompt } from './overlay.js';
export type { CallContext, Dispatcher, Tool, ToolArgument } from './tool.js';
