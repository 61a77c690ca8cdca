export { help } from '../../../codegen/request.js';

/** The generator brings a compiler with it, which `--help` need not wait for. */
export async function run(argv: readonly string[]): Promise<number> {
  return (await import('../../../codegen/command.js')).generateCommand(argv);
}
