import { fetchOrder } from '../../src/orders/intake/fetch.ts';
import { readNextPage } from '../../src/orders/intake/read-page.ts';
import { consumer, type Role } from '../role.ts';

export const pied: Role = {
  connections: 1,
  consumers(ctx) {
    const { api } = ctx.systems.orderSource;
    if (!api) return [];
    return [
      consumer({
        queue: 'pied',
        // The fleet makes one call to PIED at a time.
        concurrency: 1,
        // A poll has one job at a time, which waits behind the fetches already there and no others.
        handle: (job) =>
          'code' in job ? fetchOrder(ctx, api, job.code) : readNextPage(ctx, api, job.pollId),
      }),
    ];
  },
};
