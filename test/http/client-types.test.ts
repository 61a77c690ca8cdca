import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import config from '../../tsconfig.json' with { type: 'json' };

test('a right call compiles, and a wrong path, parameter or body does not', () => {
  const file = join(import.meta.dirname, 'client.types.ts');
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, join(import.meta.dirname, '../..'));
  const program = ts.createProgram([file], options);
  const problems = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ file, start = 0, messageText }) => {
      const line = file?.text.slice(0, start).split('\n').length;
      return `line ${line}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
    });
  expect(problems).toEqual([]);
});
