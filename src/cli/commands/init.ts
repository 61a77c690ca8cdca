/** Makes a project for the user's own API. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { generateCommand } from '../../../codegen/command.js';
import { compileSpec } from '../../../codegen/compile.js';
import { describeUrl, downloadSpec, nameCopy, refuseExternalRefs } from '../../app/fetched-spec.js';
import { ConfigError, getMessage } from '../../common/errors.js';
import { isUrl } from '../../common/text.js';
import { skippedLine } from '../../openapi/describe.js';
import { MOST_LISTED_TOOLS } from '../../overlays/discovery/index.js';
import { apiSettings } from '../../settings/api.js';
import { parseFlags } from '../../settings/flags.js';
import { generalSettings } from '../../settings/general.js';
import { resolveSettings } from '../../settings/resolve.js';
import type { Settings } from '../../settings/setting.js';
import type { CommandContext } from '../command.js';
import { chooseOperations } from '../new-project/choose-operations.js';
import { projectFiles } from '../new-project/project-files.js';
import { specCopies } from '../new-project/spec-copies.js';
import { print, warn } from '../terminal.js';

export const help = `The spec is a file or a URL. DIR must be new or empty, and its name becomes the API's. The project
gets a copy of the spec, the generated code, and an overlay.

  --tools GLOBS  The operations that become tools, writes too. By default, up to ${MOST_LISTED_TOOLS} reads.

--header, --ca, --allow-plain-http and --allow-external-refs are as for "serve".`;

const { tools, allowPlainHttp } = generalSettings;
const FLAGS = [
  apiSettings.spec,
  apiSettings.allowExternalRefs,
  apiSettings.headers,
  apiSettings.ca,
  tools,
  allowPlainHttp,
];

export async function run(argv: readonly string[], { env }: CommandContext): Promise<number> {
  const { positionals, source } = parseFlags(argv, FLAGS);
  const settings = resolveSettings([source]);
  const origin = settings.get(apiSettings.spec);
  const [given, ...extra] = positionals;
  if (origin === undefined || given === undefined || extra.length > 0) {
    throw new ConfigError('Name a spec and one folder, as in: specgate init --spec openapi.yaml my-api');
  }
  if (!isUrl(origin)) return makeProject(resolve(given), origin, settings);

  refuseExternalRefs(settings);
  const bytes = await downloadSpec({ url: origin, settings, env, allowPlainHttp: settings.get(allowPlainHttp) });
  const scratch = mkdtempSync(join(tmpdir(), 'specgate-'));
  try {
    const file = join(scratch, nameCopy(origin));
    writeFileSync(file, bytes);
    return await makeProject(resolve(given), file, settings, describeUrl(origin));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

async function makeProject(folder: string, file: string, settings: Settings, url?: string): Promise<number> {
  const allowExternalRefs = settings.get(apiSettings.allowExternalRefs);
  const spec = await compileSpec(file, { name: deriveApiName(folder), allowExternalRefs, url });
  const chosen = chooseOperations(spec, settings.get(tools));
  const { copies, root } = specCopies(spec.files);

  await fillingEmpty(folder, async () => {
    for (const [from, to] of copies) cpSync(from, join(folder, 'openapi', to), { dereference: true });
    for (const [name, text] of Object.entries(projectFiles(spec, { spec: root, allowExternalRefs, url, chosen }))) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    if ((await generateCommand(['--root', folder])) !== 0) throw new ConfigError('No project was made.');
  });

  for (const skipped of spec.skipped) warn(skippedLine(skipped));
  if (spec.skipped.length > 0) {
    warn('openapi/apis.yaml lists the other operations, and only those are generated. Its comment says more.');
  }
  const start = spec.service.baseUrl || url ? 'npm start' : 'npm start -- --base-url URL';
  const count = `${chosen.size} of ${Object.keys(spec.operations).length} operations are tools`;
  const choosing = settings.get(tools) ? '' : ' --tools chooses others.';
  print(
    `Made ${folder}. In that folder:\n\n  npm install\n  npm test\n  ${start}\n\n${count}, and src/overlay.ts says which.${choosing}`,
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
