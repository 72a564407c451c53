import { unspool } from '../src/inbox/spool.ts';
import type { Consumer } from './consumer.ts';

export const spoolConsumer: Consumer<'spool'> = {
  queue: 'spool',
  concurrency: () => 1,
  handle: (ctx, { events }) => unspool(ctx, events),
};
