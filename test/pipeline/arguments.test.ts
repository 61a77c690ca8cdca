import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { ExactNumber } from '../../src/common/json.js';
import { acceptArguments } from '../../src/pipeline/arguments.js';

function accept(validator, value, required = false) {
  return acceptArguments({ x: value }, new Map([['x', { required, schema: {}, validator }]]), new Set());
}

describe('repair', () => {
  it.each([
    ['a number in a string', z.int(), '5', 5],
    ['a fraction in a string', z.number(), ' 2.50 ', 2.5],
    ['false in a string', z.boolean(), 'false', false],
    ['an array in a string', z.array(z.int()), '["1", 2]', [1, 2]],
    ['one item for a list', z.array(z.string()), 'python', ['python']],
    ['an object in a string', z.object({ n: z.int() }), '{"n":"7"}', { n: 7 }],
    ['a whole number for a string', z.string(), 42, '42'],
    ['a number of an enum', z.literal([1, 2]), '2', 2],
    ['null within an object', z.object({ n: z.int().optional() }), { n: null }, {}],
    ['a field of a nullable object', z.union([z.object({ n: z.int() }), z.null()]), { n: '3' }, { n: 3 }],
    ['an integer past 2^53', z.number(), '9007199254740993', 9007199254740993n],
    [
      'a fraction that a double would round',
      z.number(),
      '0.1234567890123456789',
      new ExactNumber('0.1234567890123456789'),
    ],
    ['a long number for a string', z.string(), new ExactNumber('9007199254740993'), '9007199254740993'],
    ['nothing where a string is allowed', z.union([z.string(), z.int()]), '5', '5'],
    ['nothing where null clears a value', z.string().nullable(), null, null],
    ['nothing where an empty string is allowed', z.string(), '', ''],
  ])('mends %s', (_, validator, given, sent) => {
    expect(accept(validator, given)).toEqual({ x: sent });
  });

  it.each([
    [z.int(), null],
    [z.int(), ''],
    [z.string().min(1), ''],
    [z.enum(['a']), null],
  ])('takes a placeholder as unset, unless the argument is required (%#)', (validator, given) => {
    expect(accept(validator, given)).toEqual({});
    expect(() => accept(validator, given, true)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENTS' }));
  });

  it.each([
    [z.int(), '5.5'],
    [z.int(), '0x10'],
    [z.int(), '5 apples'],
    [z.int(), true],
    [z.number(), '1e400'],
    [z.object({}), new ExactNumber('9007199254740993')],
    [z.number(), 2 ** 60],
    [z.boolean(), '0'],
    [z.boolean(), 'no'],
    [z.string(), 1.5],
    [z.array(z.string()), 'a,b'],
  ])('refuses what it would have to guess (%#)', (validator, given) => {
    expect(() => accept(validator, given)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENTS' }));
  });

  it('never changes a valid value', () => {
    const safe = fc.jsonValue().filter((value) => !/\d{16}|e\+/.test(JSON.stringify(value)));
    fc.assert(fc.property(safe, (value) => accept(z.unknown(), value).x === value));
  });

  it('reads back any whole number from its digits', () => {
    fc.assert(fc.property(fc.bigInt(), (value) => BigInt(accept(z.number(), String(value)).x) === value));
  });

  it('leaves the given arguments as they were', () => {
    const given = { n: '1' };
    accept(z.object({ n: z.int() }), given);
    expect(given).toEqual({ n: '1' });
  });
});

describe('refusals', () => {
  const checks = new Map([
    ['limit', { required: false, schema: {}, validator: z.int().max(100) }],
    ['track', { required: true, schema: { description: 'The kind of job' }, validator: z.enum(['seat', 'templates']) }],
  ]);
  it.each([
    [{ track: 'seat', limt: 1 }, /"limt" is not an argument\. Did you mean "limit"\? The arguments are limit, track/],
    [{ track: 'seat', limit: 101 }, /"limit": .*100/],
    [{ track: 'chair' }, /"track": .*"seat"\|"templates"/],
    [{}, /"track" is required\. \(The kind of job\)/],
    [[], /must be a JSON object/],
    [JSON.parse('{"track":"seat","__proto__":{}}'), /"__proto__" is not an argument/],
  ])('names the argument and what is allowed: %j', (given, message) => {
    expect(() => acceptArguments(given, checks, new Set())).toThrow(message);
  });
});
