import { readFileSync } from 'node:fs';
import ts from 'typescript';

export interface Mutant {
  file: string;
  line: number;
  start: number;
  end: number;
  was: string;
  becomes: string;
}

const SWAPS: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>', '&&': '||', '||': '&&' };

/** Each way to break a file: a condition that is always or never met, a step left out, a bound or a switch turned. */
export function mutantsOf(file: string) {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const mutants: Mutant[] = [];
  const add = (node: ts.Node, ...replacements: string[]) => {
    const start = node.getStart();
    const line = source.getLineAndCharacterOfPosition(start).line + 1;
    for (const becomes of replacements)
      mutants.push({ file, line, start, end: node.end, was: node.getText(), becomes });
  };
  function visit(node: ts.Node) {
    if (ts.isTypeNode(node)) return;
    if (ts.isIfStatement(node)) add(node.expression, 'true', 'false');
    else if (ts.isConditionalExpression(node)) add(node.condition, 'true', 'false');
    else if (ts.isExpressionStatement(node) && ts.isBlock(node.parent)) add(node, ';');
    else if (node.kind === ts.SyntaxKind.TrueKeyword) add(node, 'false');
    else if (node.kind === ts.SyntaxKind.FalseKeyword) add(node, 'true');
    else if (ts.isBinaryExpression(node) && node.operatorToken.getText() in SWAPS) {
      add(node.operatorToken, SWAPS[node.operatorToken.getText()]);
    }
    ts.forEachChild(node, visit);
  }
  visit(source);
  return mutants;
}
