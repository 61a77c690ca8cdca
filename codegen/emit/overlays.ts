/** overlays.ts: the list by which a project finds its overlays. */
import { relative, sep } from 'node:path';
import type { Project } from '../project.js';
import { emitConstant, emitImport, emitModule } from './module.js';

export function overlaysModule({ apis, output }: Project): string {
  const overlays = apis.flatMap(({ overlay }) => overlay ?? []);
  const imports = overlays.map(({ file, name }) => emitImport(toSpecifier(file, output), [name]));
  return emitModule(imports, [emitConstant('overlays', undefined, `[${overlays.map(({ name }) => name).join(', ')}]`)]);
}

/** How a module in `folder` imports `file`. */
export function toSpecifier(file: string, folder: string): string {
  return relative(folder, file).replaceAll(sep, '/').replace(/\.ts$/, '.js');
}
