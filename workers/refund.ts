import { voidSale } from '../src/payments/refund.ts';
import type { Consumer } from './consumer.ts';

export const refundConsumer: Consumer<'refund'> = {
  queue: 'refund',
  concurrency: () => 5,
  // Each void is followed by queries, so more than their limit would only queue up behind it.
  jobsPerSecond: ({ cielo }) => cielo.queryRateLimit,
  handle: (ctx, { id, saleId }) => voidSale(ctx, id, saleId),
};
