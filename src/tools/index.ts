/** What an overlay is written with. */
export { type ArgumentValues, argumentsOf, defineTool, optional, required } from './define-tool.js';
export { defineOverlay, type Host, type Overlay, type Prompt } from './overlay.js';
export type { CallContext, Tool, ToolArgument } from './tool.js';
