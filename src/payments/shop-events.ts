import { v5 as uuidFor } from 'uuid';
import { z } from 'zod';
import type { Posting } from '../cases/outbox.ts';
import type { Moment } from '../platform/db/transaction.ts';
import type { Change } from '../platform/rows/writer.ts';
import type { Payment, Refund } from './payment.ts';
import { PAYMENT_STATES, type PaymentCause, type PaymentState, reasonOf } from './states.ts';
import { paymentView, refundView, refundViewOf, viewOf } from './view.ts';

// What the shop is told of a change. Sending it is in send-shop-events.ts.

export const SHOP_CHANNEL = 'shop';

const EVENT_IDS = '0b6f3c1a-52d7-4e0c-8a95-7c41d2e9f863';

const UNTOLD: string[] = ['pending', 'authorizing'];

const REFUND_NEWS = ['refund_requested', 'refund_delayed', 'refund_completed', 'refund_dropped'] as const;
const CHARGEBACK_NEWS = ['charged_back', 'chargeback_undone'] as const;

const shopEvent = z.object({ type: z.string(), timestamp: z.date(), data: paymentView });
const refundEvent = shopEvent.extend({ refund: refundView });

/** The fields of each type of event. */
export const SHOP_EVENTS: Record<string, z.ZodObject> = Object.fromEntries([
  ...[...PAYMENT_STATES.filter((state) => !UNTOLD.includes(state)), ...CHARGEBACK_NEWS].map((name) => [
    `payment.${name}`,
    shopEvent,
  ]),
  ...REFUND_NEWS.map((name) => [`payment.${name}`, refundEvent]),
]);

interface News {
  name: PaymentState | (typeof REFUND_NEWS | typeof CHARGEBACK_NEWS)[number];
  /** The payment as it then stood, where that is not how it stands now. */
  asThen?: Pick<Payment, 'state' | 'reason'>;
  refund?: Refund;
}

export function newsForShop(change: Change<Payment>, { settings }: Moment): News[] {
  return settings.shop.webhookUrl
    ? [...refundNews(change), ...chargebackNews(change), ...stateNews(change.after)]
    : [];
}

/** A doubt is not news: the shop may have heard "confirmed" in the gap. */
function stateNews({ steps, state }: Payment): News[] {
  return steps
    .filter(
      ({ from, to, cause }) =>
        from !== null && from !== to && !UNTOLD.includes(to) && cause !== 'database-rewound',
    )
    .map(({ to, cause }) => ({
      name: to as PaymentState,
      ...(to !== state && {
        asThen: { state: to as PaymentState, reason: reasonOf(to as PaymentState, cause as PaymentCause) },
      }),
    }));
}

/** The payment's states already tell of a whole refund that the shop did not ask for. */
function refundNews({ before, after }: Change<Payment>): News[] {
  return after.refunds
    .filter(({ key, isPartial }) => key !== null || isPartial)
    .flatMap((refund) => {
      const old = before.refunds.find(({ number }) => number === refund.number);
      const news = {
        refund_requested: !old && !refund.refundedAt,
        refund_delayed: refund.help && !old?.help,
        refund_completed: refund.refundedAt && !old?.refundedAt,
        refund_dropped: refund.droppedAt && !old?.droppedAt,
      };
      return (Object.keys(news) as (keyof typeof news)[])
        .filter((name) => news[name])
        .map((name) => ({ name, refund }));
    });
}

function chargebackNews({ after }: Change<Payment>): News[] {
  return after.steps.flatMap(({ cause }): News[] => {
    if (cause === 'charged-back') return [{ name: 'charged_back' }];
    return cause === 'chargeback-undone' ? [{ name: 'chargeback_undone' }] : [];
  });
}

export function shopEventsOf(change: Change<Payment>, moment: Moment): Posting[] {
  return newsForShop(change, moment).map(({ name, asThen, refund }) => {
    const event: z.infer<typeof shopEvent | typeof refundEvent> = {
      type: `payment.${name}`,
      timestamp: moment.now,
      data: viewOf(moment.settings, { ...change.after, ...asThen }),
      refund: refund && refundViewOf(refund),
    };
    // An event that a replay of the journal posts again keeps its id.
    const id = uuidFor(
      JSON.stringify([change.after.id, change.after.journalNumber, moment.now, name, refund?.number]),
      EVENT_IDS,
    );
    return {
      channel: SHOP_CHANNEL,
      topic: change.after.id,
      payload: { id: `msg_${id}`, type: event.type, body: JSON.stringify(event) },
    };
  });
}
