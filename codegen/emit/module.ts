/** Prints a generated module. */
import { printStructure, type StatementStructures, StructureKind, VariableDeclarationKind } from 'ts-morph';
import { BANNER } from './banner.js';

type Statement = StatementStructures | string;

export function emitModule(imports: readonly Statement[], statements: readonly Statement[]): string {
  const print = (statement: Statement): string =>
    printStructure({ kind: StructureKind.SourceFile, statements: [statement] }, { indentNumberOfSpaces: 2 }).trimEnd();
  return `${[[`// ${BANNER}`, ...imports.map(print)].join('\n'), ...statements.map(print)].join('\n\n')}\n`;
}

/** A name that begins with `type ` is imported as a type. */
export function emitImport(moduleSpecifier: string, names: readonly string[]): Statement {
  const isTypeOnly = names.every((name) => name.startsWith('type '));
  const namedImports = names.map((name) => (isTypeOnly ? name.slice('type '.length) : name));
  return { kind: StructureKind.ImportDeclaration, moduleSpecifier, namedImports, isTypeOnly };
}

export function emitConstant(name: string, type: string | undefined, initializer: string): Statement {
  return {
    kind: StructureKind.VariableStatement,
    isExported: true,
    declarationKind: VariableDeclarationKind.Const,
    declarations: [{ name, type, initializer: (writer) => writer.write(initializer) }],
  };
}
