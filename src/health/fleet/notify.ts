import { sendAlerts } from '../../cases/send-alerts.ts';
import { sendShopEvents } from '../../payments/send-shop-events.ts';
import { SHOP_CHANNEL } from '../../payments/shop-events.ts';
import type { Runtime } from '../../ports/runtime.ts';

/** Sends what is due on one of the outbox's channels. Any process may, at any time. */
export function sendChannel(ctx: Runtime, channel: string): Promise<void> {
  return channel === SHOP_CHANNEL ? sendShopEvents(ctx) : sendAlerts(ctx, channel);
}
