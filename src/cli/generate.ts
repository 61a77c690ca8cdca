import { generateCommand } from '../../codegen/command.js';

export function run(argv: readonly string[]): Promise<number> {
  return generateCommand(argv);
}
