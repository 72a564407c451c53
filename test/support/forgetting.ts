import { backUp } from '../../sandbox/stores/stores.ts';
import { checkJournal } from '../../src/recovery/check.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { redisCommand } from './failover.ts';

// A fleet on a moved clock has no self-watch, so these check the journal in its stead.

/** Takes a backup. The function that it gives stops the workers and restores it, and nothing has then noticed. */
export async function takeBackup(fleet) {
  await checkJournal(fleet.ctx);
  const restore = await backUp(fleet.env.DATABASE_URL);
  return async ({ redis = 'kept' } = {}) => {
    await fleet.stopRoles();
    if (redis === 'lost') await redisCommand(fleet.redis, 'FLUSHALL');
    await restore();
  };
}

/** Has a restore noticed, and starts the workers again. */
export async function startAgain(fleet) {
  await checkJournal(fleet.ctx);
  fleet.stopRoles = await fleet.runRoles(ROLE_NAMES);
}

/** Takes a backup, lets `gap` happen, restores it, and gives what `gap` gave. */
export async function forgetting(fleet, gap, options) {
  const restore = await takeBackup(fleet);
  const result = await gap();
  await restore(options);
  await startAgain(fleet);
  return result;
}
