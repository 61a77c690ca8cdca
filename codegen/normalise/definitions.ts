/** The schemas that references lead to, by name. Only those that an operation reaches are ever read. */
import type { SpecNode } from '../load/spec-node.js';
import { uniqueNamer } from '../model/names.js';
import { cutLoops } from './loops.js';
import { type Dialect, normalise } from './normalise.js';
import { referencesIn, type Schema } from './schema.js';

export interface Lookup {
  get(name: string): Schema;
}

export class Definitions implements Lookup {
  private readonly names = new Map<unknown, string>();
  private readonly nodes = new Map<string, SpecNode>();
  private readonly schemas = new Map<string, Schema>();
  /** These, and all that they reach, are read and free of loops. */
  private readonly settled = new Set<string>();
  private readonly uniqueName = uniqueNamer();
  private readonly dialect: Dialect;

  constructor(root: SpecNode) {
    this.dialect = {
      findName: (reference) => this.findName(reference),
      appliesRefSiblings: /^3\.[12]/.test(root.at('openapi').text ?? ''),
    };
  }

  /** Normalises a schema and all that it reaches, so that any defect is found now. */
  read(node: SpecNode): Schema {
    const schema = normalise(node, this.dialect);
    const fresh = this.reachedFrom([schema], this.settled);
    cutLoops(fresh, this);
    for (const name of fresh) this.settled.add(name);
    return schema;
  }

  get(name: string): Schema {
    const node = this.nodes.get(name);
    if (!node) throw new Error(`No definition is named ${name}.`);
    const schema = this.schemas.get(name) ?? normalise(node, this.dialect);
    this.schemas.set(name, schema);
    return schema;
  }

  reachedFrom(schemas: readonly Schema[], skipped: ReadonlySet<string> = new Set()): string[] {
    const names = new Set<string>();
    for (const schema of schemas) referencesIn(schema, names);
    // The set grows as it is walked, so a chain of any length needs no stack.
    for (const name of names) if (!skipped.has(name)) referencesIn(this.get(name), names);
    return [...names].filter((name) => !skipped.has(name));
  }

  private findName(reference: SpecNode): string {
    const pointer = reference.at('$ref').value;
    const known = this.names.get(pointer);
    if (known) return known;
    const target = reference.target();
    const label =
      target.place.filter((step) => !/^(components|schemas|properties)$/.test(step)).join('.') || target.key;
    const name = this.uniqueName(label.replace(/[^\w.-]+/g, '_').replace(/^(?![a-z])/i, 'Schema'));
    this.names.set(pointer, name);
    this.nodes.set(name, target);
    return name;
  }
}
