import { createHash } from 'node:crypto';
import { v7 as timeOrderedId } from 'uuid';
import { recordHistory } from '../core/history.ts';
import { newRequestId } from '../platform/call-once.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/problem.ts';
import { plus } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { reserve } from '../stock/stock.ts';
import { sendBy } from './clock.ts';
import { callNudge } from './nudges.ts';
import type { PaymentRow } from './queries.ts';
import type { PaymentRequest } from './request.ts';
import { viewOf } from './view.ts';

export interface Acceptance {
  payment: PaymentRow;
  isNew: boolean;
}

/** Stores a payment and reserves its stock, or gives the one that this key made before. It calls nobody. */
export function acceptPayment(ctx: Context, key: string, request: PaymentRequest): Promise<Acceptance> {
  if (!ctx.settings.cielo.merchantId) {
    throw new Problem(503, 'not-configured', 'Payments are off, because CIELO_MERCHANT_ID is not set.');
  }
  // Parsing has put the fields in one order and filled in the defaults, so equal content hashes alike.
  const contentHash = createHash('sha256').update(JSON.stringify(request)).digest('base64url');

  return transact(ctx, async (tx) => {
    // The indexes decide between concurrent requests. One that loses finds the winner on its next turn.
    for (;;) {
      const earlier = await findEarlier(tx, key, request.purchaseId, contentHash);
      if (earlier) return { payment: earlier, isNew: false };
      const payment = await insertPayment(tx, key, request, contentHash);
      if (payment) return { payment: await begin(tx, payment, request), isNew: true };
    }
  });
}

async function findEarlier(
  tx: Tx,
  key: string,
  purchaseId: string,
  contentHash: string,
): Promise<PaymentRow | undefined> {
  const rows = await tx.db
    .selectFrom('payments')
    .selectAll()
    .where((eb) =>
      eb.or([
        eb('idempotencyKey', '=', key),
        eb('purchaseId', '=', purchaseId).and('state', 'not in', ['declined', 'cancelled', 'refunded']),
      ]),
    )
    .orderBy('seq', 'desc')
    .execute();

  const own = rows.find(({ idempotencyKey }) => idempotencyKey === key);
  if (own && own.contentHash !== contentHash) {
    throw new Problem(422, 'key-reused', 'This Idempotency-Key was used for a payment with other content.');
  }
  const [live] = rows;
  if (own || !live) return own;
  throw new Problem(409, 'payment-exists', `This purchase already has a payment, which is ${live.state}.`, {
    payment: viewOf(tx.settings, live),
  });
}

function insertPayment(
  { db, now, settings }: Tx,
  idempotencyKey: string,
  request: PaymentRequest,
  contentHash: string,
): Promise<PaymentRow | undefined> {
  const term = { acceptedAt: now, resolveBy: plus(now, settings.payments.deadline) };
  return db
    .insertInto('payments')
    .values({
      ...term,
      id: timeOrderedId(),
      idempotencyKey,
      contentHash,
      requestId: newRequestId(),
      purchaseId: request.purchaseId,
      amountCents: request.amountCents,
      installments: request.installments,
      customerName: request.customer.name,
      items: JSON.stringify(request.items),
      card: JSON.stringify(request.card),
      state: 'pending',
      dueAt: now,
      reviewAt: sendBy(term),
    })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
}

async function begin(tx: Tx, payment: PaymentRow, { items }: PaymentRequest): Promise<PaymentRow> {
  const { id, requestId } = payment;
  await recordHistory(tx, 'payment', [
    { subject: id, from: null, to: 'pending', cause: 'accepted', requestId },
  ]);
  const reserved = await reserve(tx, items);
  if (reserved.length > 0)
    await tx.db
      .updateTable('payments')
      .set({ reserved: JSON.stringify(reserved) })
      .where('id', '=', id)
      .execute();
  tx.nudges.push(...callNudge(payment));
  return payment;
}
