import fc from 'fast-check';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { compileSpec } from '../../../codegen/compile.js';
import { formatType, readResultType, readSchemaType } from '../../../src/overlays/discovery/compact-type.js';
import { document, object, operation, ref, specFile, text } from '../spec/serve-spec.js';

const integer = { type: 'integer' };
const list = (items: object) => ({ type: 'array', items });
const schemas = {
  Owner: object({ id: integer, name: text }),
  Tree: object({ name: text, children: list(ref('Tree')) }),
  Nest: list(ref('Nest')),
};

async function formatResult(schema: object, budget = 1000) {
  const responses = { 200: { description: 'OK', content: { 'application/json': { schema } } } };
  const spec = document({ '/a': { get: operation('a', { responses }) } }, { components: { schemas } });
  const { shapes, results } = (await compileSpec(specFile(spec))).resultShapes;
  return formatType(readResultType({ shapes, places: results['GET /a'] }), { budget });
}

describe('a result', () => {
  it.each([
    [list(ref('Owner')), '{id:number,name:string}[]'],
    [object({ 'a-b': { type: 'boolean' }, c: {} }), '{"a-b":boolean,c:unknown}'],
    [object({ a: { ...text, nullable: true }, b: { type: ['integer', 'null'] } }), '{a:string|null,b:number|null}'],
    [object({ owner: { allOf: [ref('Owner')], nullable: true } }), '{owner:{id:number,name:string}|null}'],
    [list({ ...text, enum: ['on', "it's"] }), `('on'|"it's")[]`],
    [{ ...text, enum: Array.from({ length: 60 }, (_, index) => `value${index}`) }, 'string'],
    [{ allOf: [ref('Owner'), object({ age: integer })] }, '{id:number,name:string,age:number}'],
    [{ oneOf: [ref('Owner'), list(text)] }, '{id:number,name:string}|string[]'],
    [{ type: 'object', additionalProperties: integer }, 'Record<string,number>'],
    [{ type: 'object' }, 'object'],
    [ref('Tree'), '{name:string,children:{…}[]}'],
    [ref('Nest'), 'unknown[]'],
  ])('%j is %s', async (schema, type) => {
    expect(await formatResult(schema)).toBe(type);
  });

  it('shows what names an inner object, even where a large one is cut', async () => {
    const many = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`field${index}`, text]));
    const type = await formatResult(object({ owner: object({ bio: text, login: text, id: integer }), ...many }), 200);
    expect(type).toMatch(/^\{owner:\{login:string,id:number,…\},field0:string,.*,…\}$/);
  });

  it('loses inner fields first, then links, and keeps what names a thing longest', async () => {
    const schema = object({ html_url: text, note: text, owner: ref('Owner'), id: integer });
    expect(await formatResult(schema, 60)).toBe('{html_url:string,note:string,owner:{id:number,…},id:number}');
    expect(await formatResult(schema, 40)).toBe('{note:string,owner:{…},id:number,…}');
    expect(await formatResult(schema, 15)).toBe('{id:number,…}');
  });
});

describe('arguments', () => {
  const format = (schema: object, budget: number) => formatType(readSchemaType([schema]), { budget, isTerse: true });
  const schema = object({ tags: list(text), owner: text, count: integer }, { required: ['owner', 'count'] });

  it('show which are optional, and keep the required ones whatever the budget', () => {
    expect(format(schema, 100)).toBe('{tags?:string[],owner,count:number}');
    expect(format(schema, 1)).toBe('{owner,count:number,…}');
  });

  it('require only what every alternative does', () => {
    const anyOf = ['a', 'b'].map((key) => object({ kind: text, [key]: text }, { required: ['kind', key] }));
    expect(format({ anyOf }, 100)).toBe('{kind,a?,b?}');
  });

  it('are TypeScript within the budget, for any schema', () => {
    const { any } = fc.letrec((tie) => ({
      any: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(text, integer, {}, { type: 'null' }),
        fc.array(fc.string(), { maxLength: 3 }).map((values) => ({ ...text, enum: values })),
        tie('any').map(list),
        fc.array(tie('any'), { maxLength: 3 }).map((anyOf) => ({ anyOf })),
        fc.dictionary(fc.string(), tie('any'), { maxKeys: 5 }).map((fields) => object(fields)),
      ),
    }));
    const property = fc.property(any, fc.integer({ min: 10, max: 300 }), (schema, budget) => {
      const type = formatType(readSchemaType([object({ value: schema })]), { budget });
      expect(type.length).toBeLessThanOrEqual(budget);
      const { diagnostics } = ts.transpileModule(`let a: ${type.replaceAll('…', '')};`, { reportDiagnostics: true });
      expect(diagnostics, type).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
