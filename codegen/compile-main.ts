/** The compiler's process: one job in its argument, one reply to its parent. */

import { getMessage } from '../src/common/errors.js';
import { pack } from '../src/openapi/archive.js';
import type { Job, Reply } from '../src/openapi/compiler.js';
import { compileSpec } from './compile.js';

async function replyTo({ file, earlier, ...options }: Job): Promise<Reply> {
  try {
    const spec = await compileSpec(file, options);
    const drift =
      earlier && (await (await import('./drift/refresh.js')).compareSpecs(earlier.file, file, earlier.name));
    return { archive: pack(spec), files: spec.files, drift };
  } catch (error) {
    return { problem: getMessage(error) };
  }
}

// The parent may have died meanwhile, and then the callback hears of it.
process.send?.(await replyTo(JSON.parse(process.argv[2] ?? '')), () => process.exit());
