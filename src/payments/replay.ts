import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { openRowReplay } from '../calls/row-replay.ts';
import type { Posting } from '../cases/outbox.ts';
import { postingOf } from '../cases/outbox.ts';
import { inBatches } from '../platform/batches.ts';
import { writeTogether } from '../platform/db/rows.ts';
import type { Moment, Tx } from '../platform/db/transaction.ts';
import type { Entry } from '../platform/journal/entry.ts';
import type { Rewind } from '../platform/journal/gap.ts';
import type { RowEntry } from '../platform/rows/images.ts';
import type { Table } from '../platform/rows/writer.ts';
import { changeRows } from '../platform/rows/writer.ts';
import { DAY, plus } from '../platform/time.ts';
import type { Features, Replay } from '../ports/feature.ts';
import { applyRule } from './apply-rule.ts';
import { afterUnknownGap } from './doubt.ts';
import type { PaymentImage } from './image.ts';
import { blankPayment, hasLostCard, putBackPayment } from './image.ts';
import { callChangesOf } from './jobs.ts';
import { PAYMENT } from './messages.ts';
import type { Payment } from './payment.ts';
import { move } from './payment.ts';
import { SHOP_CHANNEL, shopEventsOf } from './shop-events.ts';
import { openStockReplay } from './stock/replay.ts';
import { lockPayments, PAYMENTS, writingOfParts } from './store.ts';

// Puts back payments with their sales and refunds, the stock that they moved, and the events that the shop has yet to get.

export const paymentsReplay: Replay = { kinds: ['payment', 'stock', 'told'], putBack, finish };

async function putBack(tx: Tx, entries: readonly Entry[], features: Features): Promise<void> {
  const stock = await openStockReplay(tx, entries.flatMap(skusOf));
  const replay = await openRowReplay(tx, PAYMENTS, entries, features);
  const events: Posting[] = [];
  for (const entry of entries) {
    if (entry.kind === 'stock') stock.put(entry.subject, (entry.data as { onHand: number }).onHand);
    if (entry.kind !== 'payment') continue;
    const { image } = entry.data as RowEntry<PaymentImage>;
    const change = replay.take(entry, blankPayment(image), (stored) => ({
      ...putBackPayment(stored, image),
      reserved: stock.tracked(image.reserved),
    }));
    if (!change) continue;
    stock.follow(change);
    events.push(...shopEventsOf(change, { ...tx, now: entry.at }));
  }
  await replay.write({ writesBeside: writingOfParts, callChangesOf });
  await writeTogether(tx.db, [stock.writing(), postingOf(events, tx.now)]);
  await dropTold(
    tx,
    entries.filter(({ kind }) => kind === 'told'),
  );
}

function skusOf({ kind, subject, data }: Entry): string[] {
  if (kind === 'stock') return [subject];
  return kind === 'payment' ? (data as RowEntry<PaymentImage>).image.items.map(({ sku }) => sku) : [];
}

/** The shop has taken these events, and so those before them too. An earlier one would now contradict them. */
async function dropTold({ db }: Tx, told: readonly Entry[]): Promise<void> {
  if (told.length === 0) return;
  const topics = told.map(({ subject }) => subject);
  const isWaiting = sql`channel = ${SHOP_CHANNEL} and topic = any(${topics}) and sent_at is null`;
  await sql`
    delete from outbox using (
      select topic as told_topic, max(id) as last_id from outbox
      where ${isWaiting} and payload ->> 'id' = any(${told.map(({ data }) => data)}) group by topic) as told
    where ${isWaiting} and topic = told_topic and id <= last_id`.execute(db);
}

// Time passes only after these rules, since a deadline would decline what the shop may have heard was confirmed.
const BEFORE_DEADLINES: Table<Payment> = {
  ...PAYMENTS,
  applyRule: (payment, rule, moment) => applyRule(rule(payment, moment), (same) => same, moment),
};

async function finish(tx: Tx, gap: Rewind): Promise<void> {
  const { rows } = await (gap.isCovered
    ? sql<{ id: string }>`select id from payments where state = 'pending'`
    : unfinishedBefore(gap)
  ).execute(tx.db);
  for (const some of inBatches(
    rows.map(({ id }) => id),
    200,
  ))
    await changeRows(
      tx,
      BEFORE_DEADLINES,
      await lockPayments(tx, some),
      gap.isCovered ? declineWithoutCard : afterUnknownGap,
    );
}

/** The journal keeps no card. It shows that no sale was sent, so the customer can safely try again. */
export function declineWithoutCard(payment: Payment, moment: Moment): Payment {
  return hasLostCard(payment)
    ? move(payment, 'declined', { cause: 'not-sent', detail: PAYMENT.cardGone() }, moment)
    : payment;
}

/** A gap that shows no sign is declared late, and deadlines pass meanwhile. So this also has those that timed out since the copy. */
function unfinishedBefore({ copyFrom, noticedAt }: Rewind): RawBuilder<{ id: string }> {
  return sql`
    select id from payments where state in ('pending', 'authorizing', 'ambiguous', 'authorized', 'capturing')
    union select id from payments where (state = 'escalated' or state = 'declined' and reason = 'not-sent') and exists (
      select from history where subject = payments.id::text and at > ${copyFrom ?? plus(noticedAt, -DAY)} and cause in ('deadline', 'not-sent'))
    union select payment_id from refunds where refunded_at is null and dropped_at is null`;
}
