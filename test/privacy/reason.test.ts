import { expect, it } from 'vitest';
import { extractReason } from '../../src/privacy/reason.js';

it.each([
  [{ error: 'not found' }, 'not found'],
  [{ error: 'Failed', detail: 'No such column' }, 'Failed; No such column'],
  [
    {
      error: 'Bad input',
      message: 'Bad input',
      code: 'BAD_REQUEST',
      issues: [{ path: ['tags', 0], message: 'Too long' }],
    },
    'Bad input; tags.0: Too long; BAD_REQUEST',
  ],
  [
    { message: 'Invalid.', errors: { title: ['È obbligatorio.'], status: ['Unknown.'] } },
    'Invalid.; title: È obbligatorio.; status: Unknown.',
  ],
  [
    { message: 'Server Error', exception: 'PDOException', file: '/var/www/a.php', trace: [{ line: 1 }] },
    'Server Error',
  ],
  [{ error: { message: 'No such plan', param: 'plan', code: 'missing' } }, 'plan: No such plan; missing'],
  [{ type: 'about:blank', title: 'Forbidden', detail: 'Out of credit' }, 'Forbidden; Out of credit'],
  [{ detail: [{ loc: ['body', 'name'], msg: 'Field required', input: { pin: '1' } }] }, 'body.name: Field required'],
  [{ message: 'Invalid', violations: [{ field: 'name', description: 'Too long' }] }, 'Invalid; name: Too long'],
  [{ title: 'Invalid', violations: [{ propertyPath: 'age', message: 'Too low' }] }, 'Invalid; age: Too low'],
  [{ title: 'Invalid', 'invalid-params': [{ name: 'age', reason: 'Too low' }] }, 'Invalid; age: Too low'],
  [{ title: 'Invalid', errors: [{ detail: 'Too low', pointer: '#/age' }] }, 'Invalid; #/age: Too low'],
  [{ errors: [{ detail: 'Blank', source: { pointer: '/data/title' } }] }, '/data/title: Blank'],
  [
    { error: { message: 'Bad', details: [{ '@type': 'x', fieldViolations: [{ field: 'a', description: 'No' }] }] } },
    'Bad; a: No',
  ],
  [
    { message: 'Invalid', details: { name: 'web', causes: [{ message: 'Required', field: 'spec.ports' }] } },
    'Invalid; web: spec.ports: Required',
  ],
  [{ error: 'Bad Request', errors: [{ field: 'a', defaultMessage: 'Blank', code: 'X' }] }, 'Bad Request; a: Blank; X'],
  [{ errorMessages: [], errors: { summary: 'Required', description: 'Long' } }, 'summary: Required; description: Long'],
  [{ title: ['Required.'], body: ['Blank.'] }, 'title: Required.; body: Blank.'],
  [{ Message: 'Invalid', ModelState: { 'user.Name': ['Required'] } }, 'Invalid; user.Name: Required'],
  [{ error: { message: 'Bad', details: [{ target: 'Price', message: 'Negative' }] } }, 'Bad; Price: Negative'],
  [{ Message: 'Denied' }, 'Denied'],
  [{ why: 'Closed', left: 0, password: 'sesame', credentials: { a: 'b' }, stack: 'at x' }, 'why: Closed; left: 0'],
  [['One', 'Two'], 'One; Two'],
  [' Too many requests\n', 'Too many requests'],
  [
    '<!DOCTYPE html><title>502 Bad &amp; Gateway</title><script>let a</script><h1 id="a">Down</h1><p>More</p>',
    '502 Bad & Gateway; Down',
  ],
  [`<html><title>${'a'.repeat(70_000)}</title>`, ''],
  [undefined, ''],
  [null, ''],
  [{}, ''],
])('finds the reason in body %#', (body, reason) => {
  expect(extractReason(body)).toBe(reason);
});

it('stops in a body that is nested without end', () => {
  expect(extractReason(JSON.parse(`{"message":"Deep","error":${'['.repeat(50_000)}${']'.repeat(50_000)}}`))).toBe(
    'Deep',
  );
});
