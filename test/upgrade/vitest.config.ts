import { defineConfig } from 'vitest/config';
import { ROOT } from '../support/processes.ts';

// Apart from `npm test`, because it needs the git history.
export default defineConfig({
  root: ROOT,
  test: {
    include: ['test/upgrade/*.test.ts'],
    globalSetup: 'test/upgrade/global-setup.ts',
    // Each test runs two fleets, and starved ones would miss their calls' timeouts.
    maxWorkers: 3,
    maxConcurrency: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
