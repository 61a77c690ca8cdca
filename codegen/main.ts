/** `npm run generate`. It cannot go through the executable, which is built from the generated code. */
import { ConfigError } from '../src/common/errors.js';
import { oneLine } from '../src/privacy/invisible.js';
import { generateCommand } from './command.js';

try {
  process.exitCode = await generateCommand(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  process.stderr.write(`${oneLine(error.message)}\n`);
  process.exitCode = 2;
}
