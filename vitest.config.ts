import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,integration,e2e}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Each file runs whole fleets, and starved ones would miss the short timeouts that the tests set.
    maxWorkers: 2,
    maxConcurrency: 3,
    isolate: false,
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
