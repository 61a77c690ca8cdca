import { defineConfig } from 'vitest/config';

/** Apart from `npm test`, since it installs from the registry and takes minutes. */
export default defineConfig({
  test: { include: ['test/long/package/*.check.ts'], reporters: 'verbose', testTimeout: 300_000, hookTimeout: 900_000 },
});
