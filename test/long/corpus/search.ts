/** How often a search in plain words shows the right operation, on APIs that it was tuned on and on others. */
import { join } from 'node:path';
import heldOut from './requests/held-out.json' with { type: 'json' };
import tuning from './requests/tuning.json' with { type: 'json' };
import { type Session, withSession } from './session.js';

const LEAST_FOUND = 0.9;

export async function trySearch(directory: string): Promise<boolean> {
  const verdicts = [];
  for (const [title, { apis }] of Object.entries({ 'Tuned on': tuning, 'Held out': heldOut })) {
    console.log(`\n${title}`);
    let [found, asked] = [0, 0];
    for (const [name, requests] of Object.entries(apis)) {
      const { count } = await withSession(['--spec', join(directory, name), '--allow-writes'], async (session) => ({
        count: await countFound(session, requests),
      }));
      console.log(`${name}: ${count} of ${requests.length}`);
      found += count;
      asked += requests.length;
    }
    console.log(`In the first five: ${found} of ${asked}`);
    verdicts.push(found >= asked * LEAST_FOUND);
  }
  return verdicts.every(Boolean);
}

/** A request is its words, then each route that answers it. The names of path parameters do not count. */
export async function countFound({ call }: Session, requests: string[][]): Promise<number> {
  const blank = (route: string) => route.replace(/\{.*?\}/g, '{}');
  let found = 0;
  for (const [query, ...wanted] of requests) {
    const { operations } = JSON.parse((await call('search_operations', { query })).text);
    if (operations.slice(0, 5).some(({ route }) => wanted.map(blank).includes(blank(route)))) found++;
    else console.log(`Not found: ${query}`);
  }
  return found;
}
