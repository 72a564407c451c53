import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const isSmallButSlow = ({ moduleId }: TestSpecification): number =>
  Number(/\/(sandbox|simulation)[^/]*$/.test(moduleId));

/** With no earlier run to go by, Vitest starts the largest files first, and would end on a long wait for these. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => isSmallButSlow(b) - isSmallButSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/{unit,contract,integration,e2e,drills}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    sequence: { sequencer: SlowFirst },
    // A live fleet that is starved would miss the short timeouts that its test sets. `npm test` has few, and takes 4.
    maxWorkers: 2,
    // Fleets make much short-lived garbage, and V8's default space for it is small.
    execArgv: ['--max-semi-space-size=64'],
    maxConcurrency: 3,
    // The simulation loads the build, and copies of it, which need no transforming.
    server: { deps: { external: [/\/(dist|\.vigia)\//] } },
    isolate: false,
    testTimeout: 150_000,
    hookTimeout: 90_000,
  },
});
