/** The two tools that run a model's script. The engine loads with the first script. */
import type { Effect } from '../openapi/effect.js';
import { defineOverlay, defineTool, type Overlay, required, type Tool } from '../tools/index.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { ScriptHost } from './run.js';

const READ = 'run_read_script';
const WRITE = 'run_write_script';
export const SCRIPT_TOOLS: readonly string[] = [READ, WRITE];

/** Those that would have nothing to do for a caller who may use only these tools. */
export function listIdleScriptTools(tools: readonly RegisteredTool[]): string[] {
  const callable = tools.filter(({ definition }) => !definition.delegates);
  if (callable.length === 0) return [READ, WRITE];
  return callable.some(({ definition }) => definition.effect !== 'read') ? [] : [WRITE];
}

export function createScriptsOverlay(usable: readonly RegisteredTool[], host: ScriptHost): Overlay {
  const writes = usable.map(({ definition }) => definition.effect).filter((effect) => effect !== 'read');
  const defineRun = (effect: Effect, description: string): Tool =>
    defineTool({
      effect,
      delegates: true,
      description,
      arguments: { code: required({ type: 'string' }) },
      run: async ({ code }, context) => (await import('./run.js')).runScript(code, effect, context, host),
      result: { views: false },
    });
  return defineOverlay({
    name: 'scripts',
    tools: {
      [READ]: defineRun(
        'read',
        'Run an async JS or TS function body; you see only what it returns or logs. ' +
          'await tools.NAME(args) calls an operation; tools.NAME.all(args) gives the rows of all its pages.',
      ),
      ...(writes.length > 0 && {
        [WRITE]: defineRun(
          writes.every((effect) => effect === 'write') ? 'write' : 'destructive',
          `Like ${READ}, and it may write. Never repeat one that failed.`,
        ),
      }),
    },
  });
}
