/** The calls and the bytes that ten jobs on a real Gitea cost a model. */
import { convertObj } from 'swagger2openapi';
import { startGitea } from '../../../real/support/gitea.js';
import { createPlainHttp } from '../../../real/support/plain-http.js';
import type { Measure } from '../report.js';
import { type Attempt, attempt, countOpeningBytes, type Operation, type Step } from './agent.js';
import { JOBS, seedRepository } from './jobs.js';
import { SERVERS } from './servers.js';

interface Outcome {
  readonly opening: number;
  readonly attempts: Attempt[];
}

const TARGETS = [
  { atMost: 0.1, against: ['@ivotoby', 'fastmcp'] },
  { atMost: 0.5, against: ['executor'] },
];

const addBytes = (steps: Step[]) => steps.reduce((sum, { bytes }) => sum + bytes, 0);
const listSteps = ({ attempts }: Outcome) => attempts.flatMap(({ steps }) => steps);
const withoutRepeats = (steps: Step[]) => [...new Map(steps.map((step) => [step.key ?? step, step])).values()];

export const context: Measure = async ({ workshop, report, isChosen }) => {
  const { baseUrl, specUrl, admin } = await startGitea(workshop.openWorkspace('gitea'));
  const authorization = `token ${admin.token}`;
  const http = createPlainHttp({ baseUrl, headers: { authorization } });
  await seedRepository(http);
  const { openapi } = await convertObj(await http.get(specUrl), { patch: true, warnOnly: true });
  const converted = workshop.write('gitea.json', JSON.stringify(openapi));
  const routes = Object.entries(openapi.paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, { operationId, summary }]) => ({
      operationId,
      summary,
      path,
      method: method.toUpperCase(),
    })),
  );

  const outcomes = new Map<string, Outcome>();
  for (const name of Object.keys(SERVERS).filter(isChosen)) {
    const server = { name, ...(await SERVERS[name](workshop, { baseUrl, specUrl, converted, authorization })) };
    const attempts: Attempt[] = [];
    for (const job of JOBS) {
      const operations: Operation[] = job.needs.map((need) => ({
        ...need,
        ...routes.find(({ operationId }) => operationId === need.operation),
      }));
      // Pages of issues are longer than a server with scripts lets a result be, and far longer than a script's answer.
      const isPaged = job.needs.some((need) => need.isPaged);
      const ways: Attempt[] = [];
      for (const isScripted of server.runScript ? [true, ...(isPaged ? [] : [false])] : [false]) {
        ways.push(await attempt(server, job, operations, isScripted));
        await job.check(ways.at(-1).answer, http);
      }
      attempts.push(ways.sort((one, other) => addBytes(one.steps) - addBytes(other.steps))[0]);
    }
    outcomes.set(name, { opening: countOpeningBytes(server.session), attempts });
    await server.session.close();
  }

  const each = (count: (outcome: Outcome) => number) =>
    new Map([...outcomes].map(([name, one]) => [name, [count(one)]]));
  const apart = each((one) => (one.opening * JOBS.length + addBytes(listSteps(one))) / 1000);
  const together = each((one) => (one.opening + addBytes(withoutRepeats(listSteps(one)))) / 1000);
  report.compare('Context for the ten jobs, each in a new conversation, KB', apart, ...TARGETS);
  report.compare('Context for the ten jobs in one conversation, KB', together, ...TARGETS);
  report.compare(
    'Calls for the ten jobs, each in a new conversation',
    each((one) => listSteps(one).length),
  );

  const addRow = (title: string, write: (outcome: Outcome) => string) =>
    report.add(['Bytes to the model (calls)', ...outcomes.keys()], [title, ...[...outcomes.values()].map(write)]);
  addRow('The instructions and the list of tools', ({ opening }) => opening.toLocaleString('en'));
  for (const [index, { title }] of JOBS.entries()) {
    addRow(title, ({ attempts }) => {
      const { steps } = attempts[index];
      return `${addBytes(steps).toLocaleString('en')} (${steps.length})`;
    });
  }
};
