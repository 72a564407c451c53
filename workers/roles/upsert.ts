import type { Reading } from '../../queues/names.ts';
import { readPending } from '../../src/orders/inbox/events.ts';
import { readingsOf } from '../../src/orders/intake/normalize.ts';
import { upsertOrders } from '../../src/orders/intake/upsert.ts';
import type { Observation } from '../../src/ports/observation.ts';
import { consumer, type Role } from '../role.ts';

export const upsert: Role = {
  connections: 2,
  consumers: (ctx) => [
    consumer({
      queue: 'upsert',
      concurrency: 2,
      jobsPerSecond: ctx.settings.batchRateLimit,
      async handle({ readings, largeEventIds = [] }) {
        await upsertOrders(ctx, readings as Reading<Observation>[]);
        for await (const events of readPending(ctx.db, largeEventIds))
          await upsertOrders(ctx, await readingsOf(ctx, events));
      },
    }),
  ],
};
