import type { DeclaredKey } from '../common/field-path.js';
import type { JsonObject } from '../common/json.js';
import type { Api, Signatures, UnknownSignatures } from '../openapi/operation.js';
import type { ResultShape } from '../openapi/result-shapes.js';
import type { Source } from '../settings/resolve.js';
import type { Settings, SettingTable } from '../settings/setting.js';
import { createOperationTool, type OperationTool } from './operation-tool.js';
import type { CallContext, Tool } from './tool.js';

/** What an overlay is given when it is served. */
export interface Host {
  readonly settings: Settings;
  /** The upstream's base URL, after flags and settings. */
  readonly baseUrl: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Under `--sandbox`: stands in for any program that the overlay would run. */
  readonly sandbox?: { readonly runProgram: RunProgram };
}

export interface ProgramOutput {
  /** Null when the program was killed. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export type RunProgram = (argv: readonly string[], env: Readonly<Record<string, string>>) => Promise<ProgramOutput>;

export interface Prompt {
  readonly description: string;
  /** Prefixed names of the tools that it teaches. It is listed only when they all are. */
  readonly requires: readonly string[];
  readonly arguments?: Readonly<Record<string, { readonly description: string; readonly required?: boolean }>>;
  /** `resolveName` turns a prefixed tool name into the served one. `isServed` is for a tool that it can do without. */
  text(
    args: Readonly<Record<string, string | undefined>>,
    resolveName: (tool: string) => string,
    isServed: (tool: string) => boolean,
  ): string;
}

/** One of `specgate doctor`'s checks. It says what it found, or throws the cause and the cure. */
export type Probe = (context: CallContext) => Promise<string>;

export interface ScopeSetting {
  readonly writes?: readonly string[];
  readonly reads?: readonly string[];
  readonly origin: string;
}

/** The parts of an overlay that may depend on settings. */
export interface OverlayParts<AnyTool> {
  readonly tools: Readonly<Record<string, AnyTool>>;
  readonly prompts?: Readonly<Record<string, Prompt>>;
  readonly probes?: Readonly<Record<string, Probe>>;
  /** Where requests go, when that is not the host's `baseUrl` as it stands. */
  readonly baseUrl?: string;
  /** Secrets by security scheme. A scheme that is not here takes its own from `SPECGATE_AUTH_<SCHEME>`. */
  readonly credentials?: Readonly<Record<string, string | undefined>>;
  /** Arguments that are fixed, and hidden, in every tool that has them. */
  readonly pinned?: Readonly<JsonObject>;
  /** Arguments that any tool accepts, keeps secret and does not use. */
  readonly ignored?: readonly string[];
  /** Globs of the request paths, below the base URL, that it may reach. `origin` is where the operator said so. */
  readonly scope?: ScopeSetting;
  /** Blocks all but its reads, giving this reason and cure. */
  readonly writesBlocked?: string;
  /** Stops a start-up that would serve it, giving this cause and cure. */
  readonly unready?: string;
  /** When its tools are too many to list, a model may be left to search for them. */
  readonly searchable?: boolean;
  /** What the spec says of the successes of the operation with this name. */
  getResultShape?(operation: string): ResultShape;
}

/** A name that some operation takes or gives, so that a field which the upstream renamed does not compile. */
type FieldName<S extends Signatures<S>> = {
  [Key in keyof S]: (keyof S[Key]['arguments'] & string) | DeclaredKey<S[Key]['result']>;
}[keyof S];

interface OverlayFacts<S extends Signatures<S>, Table extends SettingTable> {
  /** As in `specgate serve NAME`, and the section of its settings in the policy file. */
  readonly name: string;
  /** Absent for an overlay that only joins the tools of others. */
  readonly api?: Api<S>;
  /** Where its spec was fetched from. Credentials go to no other origin, unless the operator's `baseUrl` names it. */
  readonly specUrl?: string;
  /** Put before its tool names in rules, and when several upstreams are served. */
  readonly prefix?: string;
  /** A `baseUrl` among them is where its requests go. */
  readonly settings?: Table;
  /** `always`, or `configured`: once its `baseUrl` is set. Otherwise it is served only when named. */
  readonly servedByDefault?: 'always' | 'configured';
  /** It holds the operator's private data, so `--public` leaves it out. */
  readonly personal?: boolean;
  /** Text in fields of these names is masked in all its results, even where the spec does not expect them. */
  readonly privateFields?: readonly FieldName<NoInfer<S>>[];
  /** Its API answers in JSON alone, so text or a file is an error and not a result. */
  readonly jsonOnly?: boolean;
}

/** The absent `operation` lets the compiler tell the two kinds apart, and so type an operation's callbacks. */
type HandWrittenTool = Tool & { readonly operation?: undefined };
type DeclaredParts<S extends Signatures<S>> = OverlayParts<OperationTool<NoInfer<S>> | HandWrittenTool>;

type OverlayDeclaration<S extends Signatures<S>, Table extends SettingTable> = OverlayFacts<S, Table> &
  (DeclaredParts<S> | { setup(host: Host): DeclaredParts<S> });

export interface Overlay extends OverlayFacts<UnknownSignatures, SettingTable> {
  /** For an API that is served from its spec: where the operator gave its own settings. */
  readonly settingSources?: readonly Source[];
  setup(host: Host): OverlayParts<Tool>;
}

/** An overlay that has been given its settings. */
export interface LoadedOverlay {
  readonly definition: Overlay;
  readonly parts: OverlayParts<Tool>;
  readonly baseUrl: string;
}

/** Says which operations of an API become tools, and what each may do. The compiler holds it to the generated types. */
export function defineOverlay<S extends Signatures<S>, Table extends SettingTable>(
  declaration: OverlayDeclaration<S, Table>,
): Overlay;
export function defineOverlay(declaration: OverlayDeclaration<UnknownSignatures, SettingTable>): Overlay {
  return {
    ...declaration,
    setup(host: Host): OverlayParts<Tool> {
      const parts = 'setup' in declaration ? declaration.setup(host) : declaration;
      const tools = Object.entries(parts.tools).map(([name, tool]): [string, Tool] => [
        name,
        tool.operation === undefined ? tool : createOperationTool(tool, declaration),
      ]);
      return { ...parts, tools: Object.fromEntries(tools) };
    },
  };
}
