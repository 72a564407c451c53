import { sql } from 'kysely';
import { v5 as uuidFor } from 'uuid';
import { due, noCall } from '../calls/call.ts';
import { requestIdFor } from '../calls/request-id.ts';
import { hasRewindCaseSince, unlessRewound } from '../calls/rewinds.ts';
import { writingOfCalls } from '../calls/store.ts';
import type { Condition } from '../platform/db/rows.ts';
import { writeTogether } from '../platform/db/rows.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { historyOf } from '../platform/history/history.ts';
import { invalidFields, Problem } from '../platform/http/problem.ts';
import { describeError } from '../platform/text.ts';
import { DAY, msBetween, plus } from '../platform/time.ts';
import type { Acquirer } from '../ports/acquirer.ts';
import type { Runtime } from '../ports/runtime.ts';
import { nudgeOf } from '../work/work.ts';
import { contentHashOf } from './content-hash.ts';
import { forgottenSalesOf, mayHaveCharge, requireNoCharge } from './forgotten/guard.ts';
import type { ForgottenSale } from './forgotten/sale.ts';
import { endWatch } from './forgotten/watch.ts';
import { CHARGE } from './jobs.ts';
import { sendBy } from './pass-time.ts';
import type { StoredCard, StoredPayment } from './payment.ts';
import { type PaymentRow, readPayments } from './queries.ts';
import type { PaymentRequest } from './request.ts';
import { paymentRequest } from './request.ts';
import { reserve } from './stock/stock.ts';
import { viewOf } from './view.ts';

export interface Acceptance {
  payment: StoredPayment;
  isNew: boolean;
}

// How long after a rewind's case was closed the shop may still repeat a payment that was forgotten.
const ASK_FIRST_FOR = DAY;

/** Whether a request that comes now is asked about before it is sent. */
export function repeatsAreExpected(now: Date): Condition {
  return hasRewindCaseSince(plus(now, -ASK_FIRST_FOR));
}

const PAYMENT_IDS = '5d0c2f7e-8a41-4b6f-9c3d-1e7a6b2f4c90';

/** A repeat gets the same ids even if the database has forgotten the payment, so its sale can be found. Never change this. */
export function idsOf(key: string, purchaseId: string): { id: string; requestId: string } {
  const name = JSON.stringify([key, purchaseId]);
  return { id: uuidFor(name, PAYMENT_IDS), requestId: requestIdFor(name) };
}

/** Undoes an acceptance, so that no transaction is open while the acquirer is asked. */
class MustAsk extends Error {
  readonly sale: ForgottenSale;

  constructor(sale: ForgottenSale) {
    super();
    this.sale = sale;
  }
}

/**
 * Stores a payment and reserves its stock, or gives the one that this key made before. It calls nobody, unless
 * the purchase has a sale that a rewind has forgotten.
 */
export async function acceptPayment(ctx: Runtime, key: string, request: PaymentRequest): Promise<Acceptance> {
  const acquirer = requireAcquirer(ctx);
  const contentHash = contentHashOf(paymentRequest, request);
  const uncharged = new Set<string>();

  const accept = async (tx: Tx, noRewind: Condition): Promise<Acceptance> => {
    // The indexes decide between concurrent requests. One that loses finds the winner on its next turn.
    for (;;) {
      const earlier = await findEarlier(tx, key, request, contentHash);
      if (earlier) return { payment: earlier, isNew: false };
      requireSendable(acquirer, request, tx);
      const payment = await insertPayment(tx, key, request, contentHash, noRewind);
      if (!payment) continue;
      // One that is itself forgotten is never sent, so it can charge nothing.
      if (payment.asksFirst && !payment.rewound) {
        const forgotten = await forgottenSalesOf(tx.db, request.purchaseId);
        const sale = forgotten.find(({ paymentId }) => !uncharged.has(paymentId));
        if (sale) throw new MustAsk(sale);
      }
      const begun = await begin(tx, payment, request);
      await stashSecurityCode(ctx, payment, request, tx);
      return { payment: begun, isNew: true };
    }
  };
  for (;;) {
    try {
      return await unlessRewound(ctx, 'what-there-is', (noRewind) =>
        transact(ctx, (tx) => accept(tx, noRewind)),
      );
    } catch (error) {
      if (!(error instanceof MustAsk)) throw error;
      await requireNoCharge(ctx, acquirer, error.sale);
      uncharged.add(error.sale.paymentId);
    }
  }
}

export function requireAcquirer({ systems }: Runtime): Acquirer {
  if (systems.acquirer) return systems.acquirer;
  throw new Problem(
    503,
    'not-configured',
    `Payments are off, because ${systems.acquirerSetting} is not set.`,
  );
}

function requireSendable(acquirer: Acquirer, request: PaymentRequest, { settings }: Tx): void {
  const { card, customer, amountCents, installments } = request;
  const errors =
    acquirer.objections?.({ brand: card.brand, customerName: customer.name, amountCents, installments }) ??
    [];
  if (card.securityCode && !settings.payments.cardDataKey)
    errors.push({ field: 'card.securityCode', message: 'is not accepted, because CARD_DATA_KEY is not set' });
  if (errors.length > 0) throw invalidFields(errors);
}

/** Just before the commit, so that a worker which finds the payment finds its code, and a refused payment leaves none. */
async function stashSecurityCode(
  { securityCodes, log }: Runtime,
  payment: PaymentRow,
  { card }: PaymentRequest,
  tx: Tx,
): Promise<void> {
  if (!card.securityCode) return;
  try {
    await securityCodes.hold(payment.id, card.securityCode, msBetween(tx.now, sendBy(payment, tx)));
  } catch (error) {
    log.warn({ reason: describeError(error) }, 'could not hold a security code');
    throw new Problem(503, 'unavailable', 'The security code cannot be passed on just now. Try again.');
  }
}

async function findEarlier(
  tx: Tx,
  key: string,
  { purchaseId, amountCents }: PaymentRequest,
  contentHash: string,
): Promise<StoredPayment | undefined> {
  const rows = await readPayments(
    tx.db,
    sql`where idempotency_key = ${key} or purchase_id = ${purchaseId} and state not in ('declined', 'cancelled', 'refunded')
      order by seq desc`,
  );
  const own = rows.find(({ idempotencyKey }) => idempotencyKey === key);
  // An erased payment has no hash, and is known by what is left of it.
  const isSame = own?.erasedAt
    ? own.purchaseId === purchaseId && own.amountCents === amountCents
    : own?.contentHash === contentHash;
  if (own && !isSame) {
    throw new Problem(422, 'key-reused', 'This Idempotency-Key was used for a payment with other content.');
  }
  const [live] = rows;
  if (own || !live) return own;
  throw new Problem(409, 'payment-exists', `This purchase already has a payment, which is ${live.state}.`, {
    payment: viewOf(tx.settings, live),
  });
}

function insertPayment(
  tx: Tx,
  idempotencyKey: string,
  request: PaymentRequest,
  contentHash: string,
  noRewind: Condition,
): Promise<PaymentRow | undefined> {
  const { db, now, settings } = tx;
  const { id, requestId } = idsOf(idempotencyKey, request.purchaseId);
  const {
    card: { securityCode, ...card },
    softDescriptor,
    authentication,
  } = request;
  const term = { acceptedAt: now, resolveBy: plus(now, settings.payments.deadline) };
  return db
    .insertInto('payments')
    .values({
      ...term,
      id,
      idempotencyKey,
      contentHash,
      requestId,
      purchaseId: request.purchaseId,
      amountCents: request.amountCents,
      installments: request.installments,
      customerName: request.customer.name,
      items: JSON.stringify(request.items),
      customerTaxId: request.customer.taxId,
      customerEmail: request.customer.email,
      metadata: request.metadata && JSON.stringify(request.metadata),
      card: JSON.stringify({
        ...card,
        softDescriptor,
        authentication,
        ...(securityCode && { hasSecurityCode: true }),
      } satisfies StoredCard),
      state: 'pending',
      reviewAt: sendBy(term, tx),
      asksFirst: sql`${noRewind} and (${repeatsAreExpected(now)} or ${mayHaveCharge(request.purchaseId)})`,
      rewound: sql`exists (select from forgotten_calls where subject = ${id})`,
    })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
}

async function begin(tx: Tx, payment: PaymentRow, { items }: PaymentRequest): Promise<StoredPayment> {
  const { id, requestId } = payment;
  const none = noCall('sale', id);
  const call = due(none, tx.now);
  await writeTogether(tx.db, [
    historyOf('payment', [{ subject: id, from: null, to: 'pending', cause: 'accepted', requestId }], tx.now),
    writingOfCalls([[none, call]]),
  ]);
  const reserved = await reserve(tx, items);
  if (reserved.length > 0)
    await tx.db
      .updateTable('payments')
      .set({ reserved: JSON.stringify(reserved) })
      .where('id', '=', id)
      .execute();
  if (payment.rewound) await endWatch(tx, id);
  tx.nudges.push(nudgeOf(CHARGE, { id }, { dueAt: tx.now }));
  return { ...payment, call, sales: [], refunds: [] } as StoredPayment;
}
