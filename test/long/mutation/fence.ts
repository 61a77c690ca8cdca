import dns from 'node:dns';
import { beforeEach, vi } from 'vitest';

// The built executable holds no mutant, so a test that starts it is skipped.
const running = vi.hoisted(() => ({ skip: () => {} }));
beforeEach(({ skip }) => {
  running.skip = skip;
});
vi.mock('../../support/executable.js', async (original) => ({
  ...(await original<object>()),
  runCli: () => running.skip(),
  connectStdio: () => running.skip(),
}));

// A broken guard may let a test's made-up host through, so no name but localhost resolves.
const lookup = dns.lookup as (...args: unknown[]) => void;
vi.spyOn(dns, 'lookup').mockImplementation(((host: string, ...rest: unknown[]) => {
  if (host === 'localhost' || /^127(\.\d+){3}$|^::1$/.test(host)) return lookup(host, ...rest);
  process.nextTick(rest.at(-1) as () => void, Object.assign(new Error(`${host} is fenced off`), { code: 'ENOTFOUND' }));
}) as typeof dns.lookup);
