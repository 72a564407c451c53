import type { Insertable } from 'kysely';
import { sql } from 'kysely';
import { v5 as uuidFor } from 'uuid';
import { due, noCall } from '../calls/call.ts';
import { requestIdFor } from '../calls/request-id.ts';
import { writingOfCalls } from '../calls/store.ts';
import { isTrue, updateOf, writeTogether } from '../platform/db/rows.ts';
import type { PaymentsTable } from '../platform/db/tables.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { historyOf } from '../platform/history/history.ts';
import { invalidFields, Problem } from '../platform/http/problem.ts';
import { encode } from '../platform/journal/entry.ts';
import { caughtUp, ensureJournaled, storingOfEntries } from '../platform/journal/journal.ts';
import { entryOf } from '../platform/rows/images.ts';
import { describeError } from '../platform/text.ts';
import { latest, msBetween, plus } from '../platform/time.ts';
import type { Acquirer } from '../ports/acquirer.ts';
import type { Runtime } from '../ports/runtime.ts';
import { nudgeOf } from '../work/work.ts';
import { contentHashOf } from './content-hash.ts';
import { CHARGE } from './jobs.ts';
import { sendBy } from './pass-time.ts';
import type { Payment, StoredCard, StoredPayment } from './payment.ts';
import { watch, withCall } from './payment.ts';
import { type PaymentRow, readPayments, repeatsAreExpected, UNKNOWN_GAP_END } from './queries.ts';
import type { PaymentRequest } from './request.ts';
import { paymentRequest } from './request.ts';
import type { Line } from './stock/stock.ts';
import { reserve } from './stock/stock.ts';
import { PAYMENTS } from './store.ts';
import { viewOf } from './view.ts';

export interface Acceptance {
  payment: StoredPayment;
  isNew: boolean;
}

const PAYMENT_IDS = '5d0c2f7e-8a41-4b6f-9c3d-1e7a6b2f4c90';

/** A repeat gets the same ids even if no record of the payment is left, so its sale can be found. Never change this. */
export function idsOf(key: string, purchaseId: string): { id: string; requestId: string } {
  const name = JSON.stringify([key, purchaseId]);
  return { id: uuidFor(name, PAYMENT_IDS), requestId: requestIdFor(name) };
}

/** Stores a payment and reserves its stock, or gives the one that this key made before. It calls nobody. */
export async function acceptPayment(ctx: Runtime, key: string, request: PaymentRequest): Promise<Acceptance> {
  const acquirer = requireAcquirer(ctx);
  const contentHash = contentHashOf(paymentRequest, request);

  const accepted = await transact(ctx, async (tx): Promise<Acceptance | { rival: StoredPayment }> => {
    // The indexes decide between concurrent requests. One that loses finds the winner on its next turn.
    for (;;) {
      const { own, rival } = await findEarlier(tx, key, request, contentHash);
      const wasRefused = own?.state === 'declined' && own.reason === 'payment-exists';
      if (own) return wasRefused && rival ? { rival } : { payment: own, isNew: false };
      if (rival) {
        await watchRefusedKey(tx, key, request, contentHash, rival);
        return { rival };
      }
      requireSendable(acquirer, request, tx);
      const inserted = await insertPayment(tx, key, request, contentHash);
      if (!inserted) continue;
      const payment = await begin(tx, inserted, await reserve(tx, request.items));
      await stashSecurityCode(ctx, payment, request, tx);
      tx.nudges.push(nudgeOf(CHARGE, { id: payment.id }, { dueAt: tx.now }));
      return { payment, isNew: true };
    }
  });
  if (!('rival' in accepted)) return accepted;
  const { rival } = accepted;
  await ensureJournaled(ctx, 'payment', [rival.id]);
  throw new Problem(409, 'payment-exists', `This purchase already has a payment, which is ${rival.state}.`, {
    payment: viewOf(ctx.settings, rival),
  });
}

/**
 * A refused key may have paid for the purchase too, in a gap that the journal does not cover. So it is stored as
 * declined, and watched like any such payment. A charge that turns up is refunded, and reported as a duplicate. If the
 * other payment was not confirmed, that charge may be the purchase's only one, so a person decides on it.
 */
async function watchRefusedKey(
  tx: Tx,
  key: string,
  request: PaymentRequest,
  contentHash: string,
  rival: StoredPayment,
): Promise<void> {
  if (!(await isTrue(tx.db, repeatsAreExpected(tx.now)))) return;
  const declined = { state: 'declined', reason: 'payment-exists', card: null, reviewAt: null } as const;
  const inserted = await insertPayment(tx, key, request, contentHash, declined);
  if (inserted) await begin(tx, rival.state === 'confirmed' ? { ...inserted, gapEnd: null } : inserted, []);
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
  payment: StoredPayment,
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

/** This key's payment, and the purchase's live one under another key. */
async function findEarlier(
  tx: Tx,
  key: string,
  { purchaseId, amountCents }: PaymentRequest,
  contentHash: string,
): Promise<{ own: StoredPayment | undefined; rival: StoredPayment | undefined }> {
  const { id } = idsOf(key, purchaseId);
  const rows = await readPayments(
    tx.db,
    sql`where ${await caughtUp(tx)} and (idempotency_key = ${key} or id = ${id}
      or purchase_id = ${purchaseId} and state not in ('declined', 'cancelled', 'refunded')) order by seq desc`,
  );
  const own = rows.find((payment) => payment.idempotencyKey === key || payment.id === id);
  // One that was erased, or put back from the journal, has no hash. It is known by what is left of it.
  const isSame = own?.contentHash
    ? own.contentHash === contentHash
    : own?.purchaseId === purchaseId && own.amountCents === amountCents;
  if (own && !isSame) {
    throw new Problem(422, 'key-reused', 'This Idempotency-Key was used for a payment with other content.');
  }
  return { own, rival: rows.find((payment) => payment !== own) };
}

/** `gapEnd` is set if the purchase may have gone ahead on a sale of this request, of which there is no record. */
type Inserted = PaymentRow & { gapEnd: Date | null };

function insertPayment(
  tx: Tx,
  idempotencyKey: string,
  request: PaymentRequest,
  contentHash: string,
  otherwise: Partial<Insertable<PaymentsTable>> = {},
): Promise<Inserted | undefined> {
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
      journalNumber: 1,
      ...otherwise,
    })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .returning(
      sql<Date | null>`case when ${repeatsAreExpected(now)} then ${UNKNOWN_GAP_END} end`.as('gapEnd'),
    )
    .executeTakeFirst();
}

/** Writes all that goes with a new payment. */
async function begin(tx: Tx, { gapEnd, ...row }: Inserted, reserved: Line[]): Promise<StoredPayment> {
  const { id, state, reason, requestId } = row;
  const none = noCall('sale', id);
  const steps = [{ subject: id, from: null, to: state, cause: reason ?? 'accepted', requestId }];
  const added = { ...row, call: none, sales: [], refunds: [], steps, incidents: [] } as Payment;
  const payment = { ...withFirstCall(added, gapEnd, tx), reserved: reserved.length > 0 ? reserved : null };
  const entry = encode(entryOf(PAYMENTS, payment, tx.now));
  await writeTogether(tx.db, [
    historyOf('payment', steps, tx.now),
    writingOfCalls([[none, payment.call]]),
    updateOf('payments', 'id', [
      [
        { id, reserved: null },
        { id, reserved: payment.reserved },
      ],
    ]),
    storingOfEntries([entry]),
  ]);
  tx.journal?.entries.push(entry);
  return payment;
}

function withFirstCall(payment: Payment, gapEnd: Date | null, moment: Moment): Payment {
  const isUnrecorded = gapEnd !== null;
  if (payment.state === 'declined') return withCall(watch(payment, moment, 'now'), { isUnrecorded });
  const { hiddenForAtMost, secondSaleWithin } = moment.settings.timings.sales;
  const watchUntil =
    gapEnd && latest(plus(gapEnd, hiddenForAtMost), plus(payment.resolveBy, secondSaleWithin));
  return withCall(payment, { ...due(payment.call, moment.now), isUnrecorded, watchUntil });
}
