import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { parse } from '../../codegen/load/parse.js';
import { applyPatch } from '../../codegen/load/patch.js';
import { readSource } from '../../codegen/load/source.js';
import { ROOT } from './support.js';

/** The place of every property that a document declares. */
function fieldsIn(value: unknown, place: string[] = []): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  const below = Object.entries(value).flatMap(([key, child]) => fieldsIn(child, [...place, key]));
  return place.at(-2) === 'properties' ? [place, ...below] : below;
}

it("brings back no field that has gone from LAX's document", async () => {
  const spec = await parse(await readSource(join(ROOT, 'openapi/lax.yaml')));
  const patch = await readSource(join(ROOT, 'openapi/lax.patch.yaml'));
  const at = (document: unknown, place: string[]) => place.reduce((node, key) => node?.[key], document);
  const fields = fieldsIn(spec);
  expect(fields.length).toBeGreaterThan(30);
  // One depth at a time, so that a field's parent is still there.
  for (const depth of new Set(fields.map(({ length }) => length))) {
    const document = structuredClone(spec);
    const gone = fields.filter(({ length }) => length === depth);
    for (const place of gone) delete at(document, place.slice(0, -1))[place.at(-1)];
    await applyPatch(document, patch);
    expect(gone.filter((place) => at(document, place) !== undefined)).toEqual([]);
  }
});

it('refuses a malformed target in its own words alone', async () => {
  const log = vi.spyOn(console, 'error');
  const text = 'overlay: 1.0.0\nactions:\n  - { target: "$.paths[", remove: true }';
  await expect(applyPatch({}, { origin: 'patch.yaml', text })).rejects.toThrow(
    'patch.yaml:3:7: $.paths[ is not valid JSONPath.',
  );
  expect(log).not.toHaveBeenCalled();
  log.mockRestore();
});

const applying = (document: object, ...actions: object[]) =>
  applyPatch(document, { origin: 'patch.yaml', text: JSON.stringify({ overlay: '1.1.0', actions }) });

it('copies, replaces a plain value and removes one, as Overlay 1.1 says', async () => {
  const document = { a: { x: { n: 1 } }, b: { y: 2 }, title: 'old', tags: ['p', 'q'] };
  await applying(
    document,
    { target: '$.b', copy: '$.a' },
    { target: '$.b.x.n', update: 5 },
    { target: '$.title', update: 'new' },
    { target: '$.tags', copy: '$.title' },
    { target: "$.tags[?@ == 'p']", remove: true },
  );
  expect(document).toEqual({ a: { x: { n: 1 } }, b: { x: { n: 5 }, y: 2 }, title: 'new', tags: ['q', 'new'] });
});

it.each([
  [{ copy: '$.*' }, '"copy" must match one place, and matches 2'],
  [{ copy: '$.b', update: {} }, 'needs one of "update", "copy"'],
])('refuses the action %j', async (action, message) => {
  await expect(applying({ a: {}, b: {} }, { target: '$.a', ...action })).rejects.toThrow(message);
});
