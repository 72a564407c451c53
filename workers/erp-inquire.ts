import { inquireOrder } from '../src/orders/inquire.ts';
import type { Consumer } from './consumer.ts';

export const erpInquireConsumer: Consumer<'erp-inquire'> = {
  queue: 'erp-inquire',
  concurrency: ({ erp }) => erp.concurrency,
  jobsPerSecond: ({ erp }) => 2 * erp.rateLimit,
  handle: (ctx, { code }) => inquireOrder(ctx, code),
};
