import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished } from 'vitest';

it('gives each script of one worker its own prelude, built-ins and random numbers', async () => {
  const worker = new Worker(new URL('../../dist/script-worker.js', import.meta.url));
  onTestFinished(async () => void (await worker.terminate()));
  const run = async (code: string) => {
    worker.postMessage({ type: 'run', code });
    return JSON.parse((await once(worker, 'message'))[0].json);
  };
  const code = `const seen = { traces: [typeof tools, typeof console.log.left, typeof [].left], random: Math.random() };
    tools = console.log.left = Array.prototype.left = 1;
    return seen;`;

  const results = [await run(code), await run(code), await run(code)];

  expect(results.map(({ traces }) => traces)).toEqual(Array(3).fill(['object', 'undefined', 'undefined']));
  expect(new Set(results.map(({ random }) => random)).size).toBe(3);
});
