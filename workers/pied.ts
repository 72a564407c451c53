import { fetchOrder } from '../src/intake/fetch.ts';
import type { Consumer } from './consumer.ts';

export const piedConsumer: Consumer<'pied'> = {
  queue: 'pied',
  // The budget is charged when a call ends, so calls at once would overspend it.
  concurrency: () => 1,
  handle: (ctx, { code }) => fetchOrder(ctx, code),
};
