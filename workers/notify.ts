import { sendAlerts } from '../src/cases/send-alerts.ts';
import { SHOP_CHANNEL, sendShopEvents } from '../src/payments/shop-events.ts';
import type { Consumer } from './consumer.ts';

export const notifyConsumer: Consumer<'notify'> = {
  queue: 'notify',
  // One for each channel, so that a dead one delays no other.
  concurrency: () => 3,
  handle: (ctx, { channel }) => (channel === SHOP_CHANNEL ? sendShopEvents(ctx) : sendAlerts(ctx, channel)),
};
