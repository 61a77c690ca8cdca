import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ConfigError } from '../src/common/errors.js';
import { buildApi } from './build.js';
import { apiFiles } from './emit/api-files.js';
import { overlaysModule, specifierOf } from './emit/overlays.js';
import { readSource } from './load/source.js';
import { applyChanges, changesOf } from './output.js';
import { readProject } from './project.js';

export async function generateCommand(argv: readonly string[]): Promise<number> {
  const { values } = parseArgs({ args: [...argv], options: { root: { type: 'string' }, check: { type: 'boolean' } } });
  const project = await readProject(values.root ?? '.');
  const files = new Map([[join(project.output, 'overlays.ts'), overlaysModule(project)]]);
  for (const entry of project.apis) {
    const api = await buildApi(entry, await readSource(entry.spec));
    if (api.patch.unmatched.length > 0) throw new ConfigError(api.patch.unmatched.join('\n'));
    const folder = join(project.output, entry.name);
    const runtime = 'file' in project.runtime ? specifierOf(project.runtime.file, folder) : project.runtime.package;
    for (const [name, text] of Object.entries(apiFiles(api, runtime))) files.set(join(folder, name), text);
  }
  const changes = changesOf(files, project.output);
  if (values.check) return changes.size > 0 ? 1 : 0;
  applyChanges(changes);
  return 0;
}
