/** `generate`: plans every API, reports, and only then writes. */
import { basename, join } from 'node:path';
import { ConfigError } from '../src/common/errors.js';
import { oneLine } from '../src/privacy/invisible.js';
import { formatReport } from './drift/report.js';
import { overlaysModule } from './emit/overlays.js';
import { applyChanges, type Changes, findChanges } from './output.js';
import { type Plan, planGeneration } from './plan.js';
import { readProject } from './project.js';
import { help, parseRequest, resolveOrigins } from './request.js';

const STALE = 1;
const FILES_WITH_PROSE = ['types.ts', 'operations.ts'];
const MISFITS = 'Correct or remove the patch actions that no longer match: with this spec, generate fails on them.';

/** Gives the exit code. A run that fails throws a `ConfigError`, and has changed no file. */
export async function generateCommand(argv: readonly string[]): Promise<number> {
  const request = parseRequest(argv);
  if (request.help) return finish(help);
  const project = await readProject(request.root ?? '.');
  const origins = resolveOrigins(request, project.apis);
  const plans: Plan[] = [];
  for (const entry of project.apis) {
    const origin = origins.get(entry.name);
    if (process.stderr.isTTY) process.stderr.write(`Reading ${oneLine(origin ?? entry.spec)}\n`);
    plans.push(await planGeneration(entry, project, origin));
  }
  const overlays = [join(project.output, 'overlays.ts'), overlaysModule(project)] as const;
  const changes = findChanges(new Map([overlays, ...plans.flatMap(({ files }) => [...files])]), project.output);
  process.stdout.write(plans.map((plan) => reportText(plan) + quietChangeText(plan, changes)).join(''));
  const [mistake] = plans.flatMap(({ name, unmatched }) => (origins.has(name) ? [] : unmatched));
  if (mistake) throw new ConfigError(`${mistake} Correct or remove the action. No file was changed.`);

  const misfits = plans.some(({ unmatched }) => unmatched.length > 0) ? [MISFITS] : [];
  if (request.check && changes.size + misfits.length > 0) {
    const cure = `Run generate ${request.pull ? 'with --pull and ' : ''}without --check.`;
    const stale = changes.size > 0 ? [`Out of date: ${[...changes.keys()].join(', ')}. ${cure}`] : [];
    return finish([...stale, ...misfits].join('\n'), STALE);
  }
  const all = new Map([...changes, ...plans.flatMap(({ spec }) => (spec && !request.check ? [spec] : []))]);
  applyChanges(all);
  const outcome = all.size > 0 ? `Updated ${counted(all.size, 'file')}.` : `${project.output} is up to date.`;
  return finish([outcome, ...misfits].join('\n'));
}

/** Explains files that change though the report lists nothing. */
function quietChangeText({ files, hasSameModel }: Plan, changes: Changes): string {
  const names = [...files.keys()].filter((file) => changes.has(file)).map((file) => basename(file));
  if (!hasSameModel || names.length === 0) return '';
  return names.every((name) => FILES_WITH_PROSE.includes(name))
    ? `  No tool changed what it takes, sends or returns. Only such things as descriptions, operation ids and error responses differ, in ${names.join(' and ')}.\n`
    : `  No argument, bound or result changed, but the code differs in ${names.join(', ')}. Read its diff: a parameter's style may have changed.\n`;
}

function reportText({ name, operationCount, report }: Plan): string {
  return `${[`${name}: ${counted(operationCount, 'operation')}`, ...formatReport(report)].join('\n')}\n`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function finish(message: string, code = 0): number {
  process.stdout.write(`${message}\n`);
  return code;
}
