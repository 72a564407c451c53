import { sql } from 'kysely';
import { v5 as uuidFor } from 'uuid';
import { due, noCall } from '../calls/call.ts';
import { requestIdFor } from '../calls/request-id.ts';
import { type Condition, PREPARED, rowsIn } from '../platform/db/rows.ts';
import { inScope, type Moment, type Tx } from '../platform/db/transaction.ts';
import { invalidFields, Problem } from '../platform/http/problem.ts';
import { caughtUp, ensureJournaled } from '../platform/journal/journal.ts';
import { addRow, type Rule } from '../platform/rows/writer.ts';
import { describeError } from '../platform/text.ts';
import { latest, msBetween, plus } from '../platform/time.ts';
import type { Acquirer } from '../ports/acquirer.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Accepted } from './act.ts';
import { captureByOf, NO_CAPTURE } from './captures/authorization.ts';
import { contentHashOf } from './content-hash.ts';
import { sendBy } from './pass-time.ts';
import { isManual, type Payment, type StoredPayment, watch, withCall } from './payment.ts';
import { readPayments, repeatsAreExpected, UNKNOWN_GAP_END } from './queries.ts';
import { type PaymentRequest, paymentRequest } from './request.ts';
import { isOversold, type Line, type Stock, toReserve } from './stock/stock.ts';
import { PAYMENTS } from './store.ts';
import { viewOf } from './view.ts';

// A payment is accepted in two statements: one reads what it depends on, and one writes it with all that goes with it.
// The write fails if another request has come in between, and both then run again.

const PAYMENT_IDS = '5d0c2f7e-8a41-4b6f-9c3d-1e7a6b2f4c90';

/** A repeat gets the same ids even if no record of the payment is left, so its sale can be found. Never change this. */
export function idsOf(key: string, purchaseId: string): { id: string; requestId: string } {
  const name = JSON.stringify([key, purchaseId]);
  return { id: uuidFor(name, PAYMENT_IDS), requestId: requestIdFor(name) };
}

/** Stores a payment and reserves its stock, or gives the one that this key made before. It calls nobody. */
export async function acceptPayment(ctx: Runtime, key: string, request: PaymentRequest): Promise<Accepted> {
  let accepted: Attempt;
  do {
    // A security code is handed over between the write and its commit.
    const scoping = { isAlone: !request.card.securityCode };
    accepted = await inScope(ctx, scoping, (tx) => tryToAccept(ctx, tx, key, request)).catch(
      (error: unknown) => {
        if (!isOversold(error)) throw error;
        return undefined;
      },
    );
  } while (!accepted);
  if (!('rival' in accepted)) return accepted;
  const { rival } = accepted;
  await ensureJournaled(ctx, 'payment', [rival.id]);
  throw new Problem(409, 'payment-exists', `This purchase already has a payment, which is ${rival.state}.`, {
    payment: viewOf(ctx.settings, rival),
  });
}

/** Nothing, if another request came first. */
type Attempt = Accepted | { rival: StoredPayment } | undefined;

async function tryToAccept(ctx: Runtime, tx: Tx, key: string, request: PaymentRequest): Promise<Attempt> {
  const acquirer = requireAcquirer(ctx);
  const captureBy = captureByOf(request, acquirer, tx);
  const blank = { ...blankOf(key, request, tx), captureBy, traceparent: ctx.traceparent ?? null };
  const { hasEarlier, stock, expectsRepeats, gapEnd } = await readCircumstances(tx, blank);
  const add = (rule: Rule<Payment>): Promise<Payment | undefined> =>
    addRow(tx, PAYMENTS, blank, rule, sql`${gapEndAt(tx.now)} is not distinct from ${gapEnd}`);

  const { own, rival } = hasEarlier ? await findEarlier(tx, blank) : {};
  const wasRefused = own?.state === 'declined' && own.reason === 'payment-exists';
  if (own) return wasRefused && rival ? { rival } : { payment: own, isNew: false };
  if (rival) {
    if (expectsRepeats && !(await add(watchRefusedKey(rival, gapEnd)))) return undefined;
    return { rival };
  }

  requireSendable(acquirer, request, tx);
  const payment = await add(begin(toReserve(request.items, stock), gapEnd));
  if (payment) await stashSecurityCode(ctx, payment, request, tx);
  return payment && { payment, isNew: true };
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
  if (request.capture === 'manual' && !acquirer.captures)
    errors.push({
      field: 'capture',
      message: `must be automatic, since ${acquirer.name} has no later capture`,
    });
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

interface Circumstances {
  hasEarlier: boolean;
  /** Of the payment's SKUs that are tracked. */
  stock: Stock[];
  expectsRepeats: boolean;
  /** Set if the purchase may have gone ahead on a sale of this request, of which there is no record. */
  gapEnd: Date | null;
}

const gapEndAt = (now: Date): Condition =>
  sql`case when ${repeatsAreExpected(now)} then date_trunc('milliseconds', ${UNKNOWN_GAP_END}) end`;

const isEarlier = ({ id, idempotencyKey, purchaseId }: Payment): Condition => sql`
  (idempotency_key = ${idempotencyKey} or id = ${id}
    or purchase_id = ${purchaseId} and state not in ('declined', 'cancelled', 'refunded'))`;

async function readCircumstances(tx: Tx, blank: Payment): Promise<Circumstances> {
  const { rows } = await sql<Circumstances>`
    select ${PREPARED} exists (select from payments where ${isEarlier(blank)}) as has_earlier,
      (select json_agg(stock order by sku) from stock where sku = any(${blank.items.map(({ sku }) => sku)})) as stock,
      ${repeatsAreExpected(tx.now)} as expects_repeats, ${gapEndAt(tx.now)} as gap_end
    where ${await caughtUp(tx)}`.execute(tx.db);
  const found = rows[0] as Circumstances;
  return { ...found, stock: rowsIn<Stock>(found.stock) };
}

/** This key's payment, and the purchase's live one under another key. */
async function findEarlier(
  tx: Tx,
  blank: Payment,
): Promise<{ own?: StoredPayment | undefined; rival?: StoredPayment | undefined }> {
  const rows = await readPayments(
    tx.db,
    sql`where ${await caughtUp(tx)} and ${isEarlier(blank)} order by seq desc`,
  );
  const own = rows.find(
    ({ id, idempotencyKey }) => idempotencyKey === blank.idempotencyKey || id === blank.id,
  );
  // One that was erased, or put back from the journal, has no hash. It is known by what is left of it.
  const isSame = own?.contentHash
    ? own.contentHash === blank.contentHash
    : own?.purchaseId === blank.purchaseId &&
      own.amountCents === blank.amountCents &&
      isManual(own) === isManual(blank);
  if (own && !isSame) {
    throw new Problem(422, 'key-reused', 'This Idempotency-Key was used for a payment with other content.');
  }
  return { own, rival: rows.find((payment) => payment !== own) };
}

/** The payment as the request alone describes it, before its first step. */
function blankOf(idempotencyKey: string, request: PaymentRequest, { settings, now }: Moment): Payment {
  const { purchaseId, amountCents, installments, items, customer, softDescriptor, authentication } = request;
  const { securityCode, ...card } = request.card;
  const { id, requestId } = idsOf(idempotencyKey, purchaseId);
  return {
    id,
    idempotencyKey,
    contentHash: contentHashOf(paymentRequest, request),
    requestId,
    purchaseId,
    amountCents,
    installments,
    items,
    customerName: customer.name,
    customerTaxId: customer.taxId ?? null,
    customerEmail: customer.email ?? null,
    metadata: request.metadata ?? null,
    card: { ...card, softDescriptor, authentication, ...(securityCode && { hasSecurityCode: true }) },
    state: 'pending',
    acceptedAt: now,
    resolveBy: plus(now, settings.payments.deadline),
    call: noCall('sale', id),
    captureCall: noCall('capture', id),
    ...NO_CAPTURE,
    ...NOTHING_YET,
  };
}

const NOTHING_YET = {
  seq: 0,
  revision: 0,
  version: 0,
  journalNumber: 0,
  reason: null,
  reserved: null,
  reviewAt: null,
  openCase: null,
  neverConfirm: false,
  ambiguousAt: null,
  settledBy: null,
  confirmedAt: null,
  refundingAt: null,
  revealedAt: null,
  declineCode: null,
  retryAfter: null,
  fileCharges: null,
  erasedAt: null,
  traceparent: null,
  sales: [],
  refunds: [],
  steps: [],
  incidents: [],
} satisfies Partial<Payment>;

function withFirstStep(payment: Payment): Payment {
  const { id: subject, state: to, reason, requestId } = payment;
  return { ...payment, steps: [{ subject, from: null, to, cause: reason ?? 'accepted', requestId }] };
}

function begin(reserved: Line[] | null, gapEnd: Date | null): Rule<Payment> {
  return (blank, { settings, now }) => {
    const { hiddenForAtMost, secondSaleWithin } = settings.timings.sales;
    const watchUntil =
      gapEnd && latest(plus(gapEnd, hiddenForAtMost), plus(blank.resolveBy, secondSaleWithin));
    const call = { ...due(blank.call, now), isUnrecorded: gapEnd !== null, watchUntil };
    return withFirstStep({ ...blank, reserved, call });
  };
}

/**
 * A refused key may have paid for the purchase too, in a gap that the journal does not cover. So it is stored as
 * declined, and watched like any such payment. A charge that turns up is refunded, and reported as a duplicate. If the
 * other payment was not confirmed, that charge may be the purchase's only one, so a person decides on it.
 */
function watchRefusedKey(rival: StoredPayment, gapEnd: Date | null): Rule<Payment> {
  return (blank, moment) => {
    const declined = withFirstStep({ ...blank, state: 'declined', reason: 'payment-exists', card: null });
    return withCall(watch(declined, moment, 'now'), {
      isUnrecorded: gapEnd !== null && rival.state !== 'confirmed',
    });
  };
}
