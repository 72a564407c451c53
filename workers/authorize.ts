import { authorize } from '../src/payments/authorize.ts';
import type { Consumer } from './consumer.ts';

export const authorizeConsumer: Consumer<'authorize'> = {
  queue: 'authorize',
  concurrency: ({ cielo }) => cielo.concurrency,
  handle: (ctx, { id }) => authorize(ctx, id),
};
