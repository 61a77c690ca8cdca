/** The compiler's process: one job in its argument, one reply to its parent. */
import { compileSpec } from '../../../codegen/compile.js';
import { messageOf } from '../../common/errors.js';
import { pack } from './archive.js';
import type { Job, Reply } from './compiler.js';
import { clearOfFrontTools } from './large-api.js';

async function replyTo({ file, allowExternalRefs }: Job): Promise<Reply> {
  try {
    const spec = await compileSpec(file, { allowExternalRefs });
    return { archive: pack({ ...spec, operations: clearOfFrontTools(spec.operations) }), files: spec.files };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

// The parent may have died meanwhile, and then the callback hears of it.
process.send?.(await replyTo(JSON.parse(process.argv[2] ?? '')), () => process.exit());
