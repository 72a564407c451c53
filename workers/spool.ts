import { setTimeout as sleep } from 'node:timers/promises';
import { unspool } from '../src/inbox/spool.ts';
import { SECOND } from '../src/platform/time.ts';
import type { Consumer } from './consumer.ts';

export const spoolConsumer: Consumer<'spool'> = {
  queue: 'spool',
  concurrency: () => 1,
  handle: (ctx, { events }) =>
    unspool(ctx, events).catch(async (error: unknown) => {
      // However long the spool, a Postgres that is still down is tried only twice a second.
      await sleep(SECOND / 2);
      throw error;
    }),
};
