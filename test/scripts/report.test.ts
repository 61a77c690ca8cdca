import { expect, it } from 'vitest';
import { reportFailure } from '../../src/scripts/report.js';

const tools = Array.from({ length: 40 }, (_, index) => ({ name: `tool${index}`, definition: {} }));
const makeWrites = (count, toArguments, toolCount = 1) =>
  Array.from({ length: count }, (_, index) => ({
    tool: tools[index % toolCount],
    args: toArguments(index),
    outcome: index === count - 1 ? 'unknown' : 'made',
  }));
const report = (writes, logs: string[] = []) =>
  reportFailure('SCRIPT_FAILED', {}, { writes, logs, notices: [] }).details;

it.each([1, 3, 40])('fits a thousand long writes of %i tools and a full log, and loses no unknown one', (toolCount) => {
  const writes = makeWrites(1000, (index) => ({ title: `${'"long" '.repeat(50)}${index}` }), toolCount);
  const details = report(
    writes,
    Array.from({ length: 2000 }, (_, index) => `"${index}"`),
  );
  expect(JSON.stringify(details).length).toBeLessThan(27_000);
  expect(details.writesUnknown).toMatchObject([{ count: 1, arguments: { title: expect.stringMatching(/999$/) } }]);
  expect(details.writesMade.reduce((sum, { count }) => sum + count, 0)).toBe(999);
  for (const { count, each, notListed } of details.writesMade)
    expect(notListed).toBe(`the first ${count - each.length}`);
  expect(details.logs.at(-1)).toBe('"1999"');
});

it('keeps the id of every write, rather than a shorter value that tells none apart', () => {
  const [{ each }] = report(makeWrites(1000, (id) => ({ on: id % 2, id, body: `${id}`.repeat(99) }))).writesMade;
  expect(each).toEqual(Array.from({ length: 999 }, (_, id) => ({ id })));
});

it('tells apart long paths that begin alike', () => {
  const [{ each }] = report(makeWrites(3, (index) => ({ path: `${'folder/'.repeat(50)}${index}.md` }))).writesMade;
  expect(each.map(({ path }) => path.slice(-4))).toEqual(['0.md', '1.md']);
});

it('only counts equal writes', () => {
  expect(report(makeWrites(4, () => ({ id: 1 }))).writesMade).toEqual([
    { tool: 'tool0', count: 3, arguments: { id: 1 } },
  ]);
});
