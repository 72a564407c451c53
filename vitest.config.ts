import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,contract,integration,e2e,drills}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Each file runs whole fleets, and starved ones would miss the short timeouts that the tests set.
    maxWorkers: 3,
    maxConcurrency: 3,
    // The simulation loads the build, and copies of it, which need no transforming.
    server: { deps: { external: [/\/(dist|\.vigia)\//] } },
    isolate: false,
    testTimeout: 150_000,
    hookTimeout: 90_000,
  },
});
