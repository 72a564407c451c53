import { fetchOrder } from '../src/intake/fetch.ts';
import { readNextPage } from '../src/intake/poll.ts';
import type { Consumer } from './consumer.ts';

export const piedConsumer: Consumer<'pied'> = {
  queue: 'pied',
  // The budget is charged when a call ends, so calls at once would overspend it.
  concurrency: () => 1,
  // A poll has one job at a time, which waits behind the fetches already there and no others.
  handle: (ctx, job) => ('code' in job ? fetchOrder(ctx, job.code) : readNextPage(ctx, job.pollId)),
};
