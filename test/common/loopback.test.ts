import { expect, it } from 'vitest';
import { isLoopback } from '../../src/common/loopback.js';

it.each(['localhost', 'LocalHost', '127.0.0.1', '127.8.9.10', '::1', '[::1]', '::ffff:127.0.0.1'])(
  'takes %j for this machine',
  (host) => expect(isLoopback(host)).toBe(true),
);

it.each([
  '',
  '0.0.0.0',
  '::',
  '[::1',
  '10.0.0.1',
  '127.0.0.1.example.org',
  'localhost.example.org',
  'a.localhost',
  'db',
])('does not take %j for this machine', (host) => expect(isLoopback(host)).toBe(false));
