import { backUp } from '../../sandbox/stores/stores.ts';
import { checkForRewind } from '../../src/calls/rewinds.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { redisCommand } from './failover.ts';

/**
 * Takes a backup, lets `gap` happen, restores it, and gives what `gap` gave.
 * It looks for a rewind as the self-watch would, which a fleet on a moved clock does not have.
 */
export async function forgetting(fleet, gap, { redis = 'kept' } = {}) {
  await checkForRewind(fleet.ctx);
  const restore = await backUp(fleet.env.DATABASE_URL);
  const result = await gap();
  await fleet.stopRoles();
  if (redis === 'lost') await redisCommand(fleet.redis, 'FLUSHALL');
  await restore();
  await checkForRewind(fleet.ctx);
  await fleet.runRoles(ROLE_NAMES);
  await fleet.caseOpens('database-rewound');
  return result;
}
