/** The edge of the core: it lists the tools, hands calls to `invoke`, and renders what comes back for a client. */
import type { ActivityRecorder } from '../audit/activity.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { CallError, getMessage } from '../common/errors.js';
import { memoized } from '../common/lazy.js';
import { listIdleDiscoveryTools, writeInstructions } from '../overlays/discovery/index.js';
import { isUsable, listUsableTools } from '../pipeline/find.js';
import type { InvokeResult } from '../pipeline/invocation.js';
import { invoke } from '../pipeline/invoke.js';
import type { Services } from '../pipeline/services.js';
import { describeTool } from '../pipeline/validate.js';
import { Media, presentMedia } from '../results/media.js';
import { present } from '../results/present.js';
import { listIdleScriptTools, SCRIPT_TOOLS } from '../scripts/overlay.js';
import { servePrompts } from '../tools/listing.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Tool } from '../tools/tool.js';
import type { CallResult, ClientSession, Listing, ToolServer } from '../tools/tool-server.js';
import { viewArguments } from '../tools/view-arguments.js';

/** How a success is shown. */
export interface Renderer extends Pick<Services, 'masksResults' | 'listViewArguments'> {
  render(result: InvokeResult): CallResult;
}

/** Selects the fields that were asked for, and fits them to `maxBytes`. */
export function createRenderer(maxBytes: number): Renderer {
  const listViewArguments = memoized((tool: Tool): Tool['arguments'] => {
    const hasViews = tool.effect === 'read' && !tool.previews && tool.result?.views !== false;
    return hasViews ? viewArguments(tool.result, Object.keys(tool.arguments)) : {};
  });
  return {
    masksResults: true,
    listViewArguments,
    render({ data, view, tool: { definition }, notices, headers, total, hasMore, nextPage, isWritable, keepSnapshot }) {
      if (data instanceof Media)
        return presentMedia(data, { notices, headers, maxBytes, allowsFiles: definition.result?.files });
      return present(data, {
        layout: definition.result,
        view,
        viewArguments: listViewArguments(definition),
        notices,
        headers,
        total,
        hasMore,
        nextPage,
        maxBytes,
        repeatable: definition.effect === 'read',
        isWritable,
        onOmit: keepSnapshot,
      });
    },
  };
}

interface ToolServerOptions {
  readonly overlays: readonly LoadedOverlay[];
  /** The tools that are reached through the discovery tools. */
  readonly unlisted: ReadonlySet<RegisteredTool>;
  readonly renderer: Renderer;
  /** Said with every result and error. */
  readonly notice?: string;
  readonly activity?: ActivityRecorder;
  /** It is aborted when the server begins to stop. */
  readonly stopping: AbortController;
}

export function createToolServer(
  services: Services,
  { overlays, unlisted, renderer, notice, activity, stopping }: ToolServerOptions,
): ToolServer {
  const usable = listUsableTools(services);
  const prompts = overlays.flatMap(({ parts }) => Object.entries(parts.prompts ?? {}));
  const describe = memoized((tool: RegisteredTool) => describeTool(tool, services));
  const writesInFlight = new Set<Promise<CallResult>>();

  async function answer(tool: string, args: unknown, session?: ClientSession): Promise<CallResult> {
    try {
      const result = await invoke(services, { tool, args, ...session });
      return renderer.render(notice ? { ...result, notices: [notice, ...result.notices] } : result);
    } catch (error) {
      const text = `${error instanceof CallError ? error.code : 'INTERNAL_ERROR'}: ${getMessage(error)}`;
      return { content: [{ type: 'text', text: notice ? `${text}\n${notice}` : text }], isError: true };
    }
  }

  function list(tools: readonly RegisteredTool[]): Listing {
    const idle = [
      ...(unlisted.size > 0 ? listIdleDiscoveryTools(tools.filter((tool) => unlisted.has(tool))) : []),
      ...listIdleScriptTools(tools),
    ];
    const listed = tools.filter((tool) => !unlisted.has(tool) && !idle.includes(tool.name));
    return { tools: listed.map((tool) => describe(tool)), ...servePrompts(prompts, tools) };
  }
  const whole = list(usable);
  const hasScripts = whole.tools.some(({ name }) => SCRIPT_TOOLS.includes(name));
  const listFor = memoized((caller: Caller): Listing => {
    const own = usable.filter((tool) => isUsable(services, tool, caller));
    return own.length === usable.length ? whole : list(own);
  });

  return {
    ...whole,
    listFor: (caller = LOCAL_CALLER) => listFor(caller),
    instructions: unlisted.size > 0 ? writeInstructions({ hasScripts }) : undefined,
    spends: usable.some(({ definition }) => definition.effect === 'spend'),
    call(name, args, session) {
      const result = answer(name, args, session);
      if (services.registry.find(name)?.definition.effect === 'read') return result;
      writesInFlight.add(result);
      return result.finally(() => writesInFlight.delete(result));
    },
    stopWaiting() {
      services.approvals.close();
      stopping.abort();
    },
    async drain() {
      while (writesInFlight.size > 0) await Promise.allSettled(writesInFlight);
      await Promise.all([activity?.flush(), services.telemetry?.then((telemetry) => telemetry?.flush())]);
    },
  };
}
