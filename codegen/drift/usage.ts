/** What an overlay takes from its API. It is read as text, since it may no longer compile, or load. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Node, Project, type StringLiteral, SyntaxKind } from 'ts-morph';
import { readText } from '../../src/common/read-text.js';

export interface Use {
  readonly file: string;
  /** These are known where a tool is declared as data. */
  readonly tool?: string;
  readonly effect?: string;
  readonly arguments?: readonly string[];
}

export interface Usage {
  listUses(key: string): readonly Use[];
  /** The overlay reads a property of this name, or names one in a field path. */
  mentions(name: string): boolean;
}

/** Reads every module in the overlay's folder. */
export function readUsage(overlayFile: string | undefined): Usage {
  const uses = new Map<string, Use[]>();
  const names = new Set<string>();
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  for (const file of modulesBeside(overlayFile)) {
    project.createSourceFile(file, readText(file)).forEachDescendant((node) => {
      if (Node.isPropertyAccessExpression(node)) names.add(node.getName());
      else if (Node.isBindingElement(node)) names.add((node.getPropertyNameNode() ?? node.getNameNode()).getText());
      else if (Node.isStringLiteral(node)) {
        const text = node.getLiteralText();
        if (/^[A-Z]+ \//.test(text)) uses.set(text, [...(uses.get(text) ?? []), { file, ...readDeclaration(node) }]);
        else if (!text.includes(' ')) for (const step of text.split(/[.[\]]+/)) names.add(step);
      }
    });
  }
  return { listUses: (key) => uses.get(key) ?? [], mentions: (name) => names.has(name) };
}

function modulesBeside(file: string | undefined): string[] {
  if (file === undefined || !existsSync(file)) return [];
  const names = readdirSync(dirname(file), { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => name.endsWith('.ts'))
    .sort()
    .map((name) => join(dirname(file), name));
}

/** Reads `tool: { operation: KEY, effect, arguments }`. */
function readDeclaration(key: StringLiteral): Omit<Use, 'file'> {
  const property = key.getParentIfKind(SyntaxKind.PropertyAssignment);
  if (property?.getName() !== 'operation') return {};
  const declaration = property.getParent();
  const readTexts = (name: string): string[] | undefined =>
    declaration
      .getProperty(name)
      ?.getDescendantsOfKind(SyntaxKind.StringLiteral)
      .map((text) => text.getLiteralText());
  const tool = declaration.getParentIfKind(SyntaxKind.PropertyAssignment)?.getName();
  return { tool: tool?.replace(/['"]/g, ''), effect: readTexts('effect')?.[0], arguments: readTexts('arguments') };
}
