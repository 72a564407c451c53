import { DAY } from '../../src/platform/time.ts';
import { startCluster } from '../support/cluster.ts';
import { VIGIA } from '../support/processes.ts';
import buildReleases from '../upgrade/global-setup.ts';
import { RELEASES } from '../upgrade/releases.ts';
import { must, round, seconds } from './measure.ts';
import { seedPayments, VARIED_NAME } from './seed.ts';

const COUNT = 1_000_000;

/** How long `vigia migrate` holds its locks on a full database of each release. */
export async function migration() {
  buildReleases();
  for (const { name, program } of RELEASES) {
    const cluster = await startCluster({ types: [], program });
    try {
      const span = 21 * DAY;
      const since = new Date(Date.now() - span);
      await seedPayments(cluster, { count: COUNT, since, spanSeconds: span / 1000, name: VARIED_NAME });
      const took = await seconds(() => cluster.migrate(VIGIA));
      must((await cluster.count('payment_terms')) === COUNT, 'every payment can be searched for');
      console.log(`From ${name}, with ${COUNT} payments: ${round(took)} s`);
    } finally {
      await cluster.stop();
    }
  }
}
