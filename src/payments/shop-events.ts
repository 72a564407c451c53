import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { reportLateness } from '../cases/lateness.ts';
import { deliver, type Message, nextOfEachTopic, oldestUnsent, post, SEND_TIMEOUT } from '../core/outbox.ts';
import type { Context } from '../platform/context.ts';
import { deadlineIn, failureOf, isSuccess } from '../platform/outbound.ts';
import type { PaymentState } from '../platform/tables.ts';
import type { Tx } from '../platform/transaction.ts';
import type { Payment } from './payment.ts';
import { viewOf } from './view.ts';

export const SHOP_CHANNEL = 'shop';

const AT_ONCE = 20;

/** Posts one event for each state that a payment has entered, from `ambiguous` on. */
export async function tellShop(tx: Tx, payments: readonly Payment[]): Promise<void> {
  if (!tx.settings.shop.webhookUrl) return;
  const postings = payments.flatMap((payment) =>
    payment.steps
      .filter(({ from, to }) => from !== to && to !== 'pending' && to !== 'authorizing')
      .map(({ to, cause }) => {
        const then =
          to === payment.state ? payment : { ...payment, state: to as PaymentState, reason: cause };
        const event = { type: `payment.${to}`, timestamp: tx.now, data: viewOf(tx.settings, then) };
        return {
          channel: SHOP_CHANNEL,
          topic: payment.id,
          payload: { id: `msg_${randomUUID()}`, body: JSON.stringify(event) },
        };
      }),
  );
  await post(tx, postings);
}

/** Sends what is due, each payment's events in order. It stops early when the shop takes none. */
export async function sendShopEvents(ctx: Context): Promise<void> {
  while (!ctx.stopping.signal.aborted) {
    const messages = await nextOfEachTopic(ctx, SHOP_CHANNEL, AT_ONCE);
    const results = await Promise.allSettled(
      messages.map((message) => deliver(ctx, [message], () => send(ctx, message))),
    );
    const [first] = results;
    if (!first) return;
    if (first.status === 'rejected' && results.every(({ status }) => status === 'rejected'))
      throw first.reason;
  }
}

async function send({ http, settings }: Context, { payload }: Message): Promise<string | undefined> {
  const { webhookUrl: url, webhookSecret } = settings.shop;
  if (!url || !webhookSecret) return 'SHOP_WEBHOOK_URL is not set';
  const { id, body } = payload as { id: string; body: string };
  // The shop checks this against its own clock, so each attempt is signed afresh.
  const signedAt = new Date();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(signedAt.getTime() / 1000)),
    'webhook-signature': new Webhook(webhookSecret).sign(id, signedAt, body),
  };
  const outcome = await http.call({ method: 'POST', url, headers, body }, deadlineIn(SEND_TIMEOUT));
  return isSuccess(outcome) ? undefined : failureOf(outcome);
}

/** A shop that hears nothing may leave a paid purchase unshipped, so a person is told. */
export async function reviewShopEvents(ctx: Context): Promise<void> {
  const oldest = await oldestUnsent(ctx.db, SHOP_CHANNEL);
  await reportLateness(
    ctx,
    { kind: 'shop-unreachable', subject: 'shop' },
    oldest?.createdAt,
    oldest?.lastError,
  );
}
