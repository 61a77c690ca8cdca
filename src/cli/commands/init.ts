/** Makes a project for the user's own API. */
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { generateCommand } from '../../../codegen/command.js';
import { compileSpec } from '../../../codegen/compile.js';
import { ConfigError, getMessage } from '../../common/errors.js';
import { skippedLine } from '../../openapi/describe.js';
import { parseFlags } from '../../settings/flags.js';
import { generalSettings } from '../../settings/general.js';
import { resolveSettings } from '../../settings/resolve.js';
import { projectFiles } from '../new-project/project-files.js';
import { specCopies } from '../new-project/spec-copies.js';
import { print, warn } from '../terminal.js';

export const help = `DIR must be new or empty, and its name becomes the API's. The project gets a copy of the spec, the
generated code, and an overlay that serves the reads. --allow-external-refs is as for "serve".`;

export async function run(argv: readonly string[]): Promise<number> {
  const { positionals, source } = parseFlags(argv, [generalSettings.spec, generalSettings.allowExternalRefs]);
  const settings = resolveSettings([source]);
  const file = settings.get(generalSettings.spec);
  const allowExternalRefs = settings.get(generalSettings.allowExternalRefs);
  const [given, ...extra] = positionals;
  if (file === undefined || given === undefined || extra.length > 0) {
    throw new ConfigError('Name a spec and one folder, as in: specgate init --spec openapi.yaml my-api');
  }
  const folder = resolve(given);
  const spec = await compileSpec(file, { name: deriveApiName(folder), allowExternalRefs });
  const { copies, root } = specCopies(spec.files);

  await fillingEmpty(folder, async () => {
    for (const [from, to] of copies) cpSync(from, join(folder, 'openapi', to), { dereference: true });
    for (const [name, text] of Object.entries(projectFiles(spec, { spec: root, allowExternalRefs }))) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    if ((await generateCommand(['--root', folder])) !== 0) throw new ConfigError('No project was made.');
  });

  for (const skipped of spec.skipped) warn(skippedLine(skipped));
  if (spec.skipped.length > 0) {
    warn('openapi/apis.yaml lists the other operations, and only those are generated. Its comment says more.');
  }
  const start = spec.service.baseUrl ? 'npm start' : 'npm start -- --base-url URL';
  print(
    `Made ${folder}. In that folder:\n\n  npm install\n  npm test\n  ${start}\n\nsrc/overlay.ts says which operations are tools.`,
  );
  return 0;
}

function deriveApiName(folder: string): string {
  return (
    basename(folder)
      .toLowerCase()
      .match(/[a-z][a-z\d]*/g)
      ?.join('-') ?? 'api'
  );
}

/** Overwrites nothing, and leaves nothing behind when `fill` fails. */
async function fillingEmpty(folder: string, fill: () => Promise<void>): Promise<void> {
  const existed = existsSync(folder);
  const contents = (): string[] => readdirSync(folder).filter((name) => name !== '.git');
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new ConfigError(`Cannot make the folder ${folder}: ${getMessage(error)}`);
  }
  if (contents().length > 0) throw new ConfigError(`${folder} is not empty. Name a new folder.`);
  try {
    await fill();
  } catch (error) {
    for (const name of existed ? contents() : ['.']) rmSync(join(folder, name), { recursive: true });
    throw error;
  }
}
