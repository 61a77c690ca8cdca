/** Every tool of the loaded overlays, by name. Whether one may be called is the policy's to say. */
import { ConfigError } from '../common/errors.js';
import { CLIENT_LIMITS, fitToolName } from '../openapi/client-limits.js';
import type { LoadedOverlay } from './overlay.js';
import type { Tool } from './tool.js';

export interface RegisteredTool {
  /** As clients call it. The list shortens a long one with `fitToolName`. */
  readonly name: string;
  /** As rules see it, whatever is served. */
  readonly prefixedName: string;
  /** The prefixed name of the other half of a preview and its write. */
  readonly partner?: string;
  readonly definition: Tool;
  readonly overlay: LoadedOverlay;
}

export class Registry {
  readonly overlays: LoadedOverlay[] = [];
  readonly #byPrefixedName = new Map<string, RegisteredTool>();
  readonly #byName = new Map<string, RegisteredTool>();
  #byListedName?: ReadonlyMap<string, RegisteredTool>;
  /** The prefixes show only when several upstreams are served. */
  readonly #showsPrefixes: boolean;

  constructor(overlays: readonly LoadedOverlay[]) {
    this.#showsPrefixes = overlays.filter(({ definition }) => definition.api).length > 1;
    for (const overlay of overlays) this.register(overlay);
  }

  /** In the order of their overlays. */
  get declaredTools(): RegisteredTool[] {
    return [...this.#byName.values()];
  }

  /** Less those that need a tool which is not served. */
  get tools(): RegisteredTool[] {
    return this.declaredTools.filter((tool) => this.#isComplete(tool));
  }

  register(overlay: LoadedOverlay): void {
    this.#byListedName = undefined;
    this.overlays.push(overlay);
    const { prefix = '' } = overlay.definition;
    const definitions = Object.entries(overlay.parts.tools);
    const previewNames = new Map(definitions.map(([name, { previews }]) => [previews, name]));
    for (const [ownName, definition] of definitions) {
      const prefixedName = prefix + ownName;
      const name = this.#showsPrefixes ? prefixedName : ownName;
      if (this.#byPrefixedName.has(prefixedName) || this.#byName.has(name)) {
        throw new ConfigError(`Two overlays have a tool "${name}". Give "${overlay.definition.name}" a prefix.`);
      }
      const partner = definition.previews ?? previewNames.get(ownName);
      const tool = { name, prefixedName, partner: partner && prefix + partner, definition, overlay };
      this.#byPrefixedName.set(prefixedName, tool);
      this.#byName.set(name, tool);
    }
  }

  /** By its name, whole or as it is listed. */
  find(name: string): RegisteredTool | undefined {
    const tool = this.#byName.get(name) ?? this.#findShortened(name);
    return tool && this.#isComplete(tool) ? tool : undefined;
  }

  findPrefixed(prefixedName: string): RegisteredTool | undefined {
    return this.#byPrefixedName.get(prefixedName);
  }

  /** Turns the name of one of `overlay`'s own tools, or any prefixed name, into the one that clients see. */
  resolveName(name: string, { definition, parts }: LoadedOverlay): string {
    const prefixedName = Object.hasOwn(parts.tools, name) ? (definition.prefix ?? '') + name : name;
    const tool = this.findPrefixed(prefixedName);
    return tool ? fitToolName(tool.name) : name;
  }

  /** Made on the first call by such a name, since a start-up lists few of a large API's tools. */
  #findShortened(name: string): RegisteredTool | undefined {
    if (name.length !== CLIENT_LIMITS.listedNameLength) return undefined;
    this.#byListedName ??= new Map(this.declaredTools.map((tool) => [fitToolName(tool.name), tool]));
    return this.#byListedName.get(name);
  }

  #isComplete({ definition }: RegisteredTool): boolean {
    return definition.requires?.every((name) => this.#byPrefixedName.has(name)) ?? true;
  }
}
