/** `generate`: plans every API, reports, and only then writes. */
import { join } from 'node:path';
import { ConfigError } from '../src/common/errors.js';
import { oneLine } from '../src/privacy/invisible.js';
import { overlaysModule } from './emit/overlays.js';
import { applyChanges, changesOf } from './output.js';
import { type Plan, planOf } from './plan.js';
import { readProject } from './project.js';
import { help, originsOf, requestOf } from './request.js';

const STALE = 1;
const MOST_LINES = 40;

/** Gives the exit code. A run that fails throws a `ConfigError`, and has changed no file. */
export async function generateCommand(argv: readonly string[]): Promise<number> {
  const request = requestOf(argv);
  if (request.help) return finish(help);
  const project = await readProject(request.root ?? '.');
  const origins = originsOf(request, project.apis);
  const plans: Plan[] = [];
  for (const entry of project.apis) {
    const origin = origins.get(entry.name);
    if (process.stderr.isTTY) process.stderr.write(`Reading ${oneLine(origin ?? entry.spec)}\n`);
    plans.push(await planOf(entry, project, origin));
  }
  process.stdout.write(plans.map(reportText).join(''));
  const [unmatched] = plans.flatMap((plan) => plan.unmatched);
  if (unmatched) throw new ConfigError(`${unmatched} Correct or remove the action. No file was changed.`);

  const overlays = [join(project.output, 'overlays.ts'), overlaysModule(project)] as const;
  const changes = changesOf(new Map([overlays, ...plans.flatMap(({ files }) => [...files])]), project.output);
  if (request.check && changes.size > 0) {
    const cure = `Run generate ${request.pull ? 'with --pull and ' : ''}without --check.`;
    return finish(`Out of date: ${[...changes.keys()].join(', ')}. ${cure}`, STALE);
  }
  const all = new Map([...changes, ...plans.flatMap(({ spec }) => (spec && !request.check ? [spec] : []))]);
  applyChanges(all);
  return finish(all.size > 0 ? `Updated ${counted(all.size, 'file')}.` : `${project.output} is up to date.`);
}

function reportText({ name, operationCount, report }: Plan): string {
  const sections = Object.entries(report).flatMap(([heading, lines]) => {
    // What breaks a tool or changes a write is never cut short.
    const shown = /^(Other|Not)/.test(heading) ? lines.slice(0, MOST_LINES) : lines;
    const rest = shown.length < lines.length ? [`and ${lines.length - shown.length} more`] : [];
    return lines.length > 0 ? [`  ${heading}`, ...[...shown, ...rest].map((line) => `    ${oneLine(line)}`)] : [];
  });
  return `${[`${name}: ${counted(operationCount, 'operation')}`, ...sections].join('\n')}\n`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function finish(message: string, code = 0): number {
  process.stdout.write(`${message}\n`);
  return code;
}
