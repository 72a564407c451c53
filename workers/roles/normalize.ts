import { setTimeout as sleep } from 'node:timers/promises';
import { unspool } from '../../src/orders/inbox/spool.ts';
import { normalizeEvents } from '../../src/orders/intake/normalize.ts';
import { SECOND } from '../../src/platform/time.ts';
import { consumer, type Role } from '../role.ts';

export const normalize: Role = {
  connections: 1,
  consumers: (ctx) => [
    consumer({
      queue: 'normalize',
      concurrency: 2,
      jobsPerSecond: ctx.settings.batchRateLimit,
      handle: ({ eventIds }) => normalizeEvents(ctx, eventIds),
    }),
    consumer({
      queue: 'spool',
      concurrency: 1,
      handle: ({ events }) =>
        unspool(ctx, events).catch(async (error: unknown) => {
          // However long the spool, a Postgres that is still down is tried only twice a second.
          await sleep(SECOND / 2);
          throw error;
        }),
    }),
  ],
};
