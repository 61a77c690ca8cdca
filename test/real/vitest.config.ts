import { defineConfig } from 'vitest/config';
import quick from '../../vitest.config.js';

/** The tests that run other people's programs, or kill and race processes. */
export default defineConfig({
  test: {
    ...quick.test,
    include: ['test/real/**/*.test.ts'],
    exclude: [],
    globalSetup: ['test/support/build.ts', 'test/real/support/global-setup.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
