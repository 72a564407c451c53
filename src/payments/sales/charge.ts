import { ask } from '../../calls/ask.ts';
import type { BreakerNews } from '../../calls/breaker.ts';
import { mayBeMade } from '../../calls/call.ts';
import { type Engine, safeCall } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import { inEnglish } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import type { SecurityCodes } from '../../platform/security-codes.ts';
import { Stuck } from '../../platform/stuck.ts';
import { describeError } from '../../platform/text.ts';
import { isDue, plus, SECOND } from '../../platform/time.ts';
import type { Acquirer, KnownSales, SaleAnswer, SalesFound } from '../../ports/acquirer.ts';
import type { SafeCall } from '../../ports/call.ts';
import { breakerOf, tellBreakers } from '../breakers.ts';
import { needsFirstQuestion } from '../doubt.ts';
import { PAYMENT } from '../messages.ts';
import { sendBy } from '../pass-time.ts';
import { isManual, nextQuestionOf, type Payment, type Sale } from '../payment.ts';
import { currentRefund, refundsOwed } from '../refunds/refund.ts';
import { UNCAPTURED } from '../states.ts';
import { clueOf, controlAt, findSalesOf } from './asking.ts';
import { mayBeAbsent, termsOf } from './next-question.ts';
import {
  afterEarlyQuestion,
  afterFirstQuestion,
  afterLateSale,
  afterQuestion,
  afterSale,
  beginSale,
  withoutSecurityCode,
} from './outcomes.ts';

// A payment's way through the acquirer, from top to bottom: sell once, and ask if the answer is lost.
// What each step does to the payment is in outcomes.ts.

/** Makes a payment's sale if it is due. Running it again, at any time and on any worker, makes no other. */
export async function chargePayment(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  id: string,
  codes: SecurityCodes,
): Promise<void> {
  const breaker = breakerOf('sales', engine.settings);
  const sendable = await engine.rows.find(id, engine.breaker(breaker).mayCall());
  const seen = sendable ?? (await engine.rows.find(id));
  if (!seen?.card || !mayBeMade(seen.call, engine.now())) return;

  // An operator's hold stops no question, so an unrecorded sale is adopted even then.
  if (needsFirstQuestion(seen)) {
    const call = safeCall(engine, acquirer.limits.query);
    const found = await findOwnSales(call, acquirer, seen, engine.now());
    if (clueOf(found) !== 'missed' || !sendable) {
      await engine.rows.change(seen, (payment, moment) => afterFirstQuestion(payment, found, moment));
      return;
    }
  }
  if (!sendable) return;

  const secret = seen.card.hasSecurityCode ? await codes.read(id) : undefined;
  if (typeof secret === 'string') {
    if (secret === 'unreadable')
      await engine.breaker(breaker).note({ kind: 'useless', words: PAYMENT.wrongCardKey() });
    await engine.rows.change(seen, (payment, moment) => withoutSecurityCode(payment, secret, moment));
    return;
  }

  // The claim erases the stored token, so from then on this is its only copy.
  const { card } = seen;
  let wasFound = false;
  const made = await callOnce<Payment, SaleAnswer>(engine, seen, {
    system: acquirer.id,
    limit: acquirer.limits.sale,
    breaker,
    callOf: ({ call }) => call,
    tooLateAt: sendBy(seen, engine),
    // It may have been forgotten and accepted anew since it was read.
    claim: (payment, lease, moment) =>
      needsFirstQuestion(payment) && !needsFirstQuestion(seen) ? payment : beginSale(payment, lease, moment),
    request: () =>
      acquirer.saleRequest({ ...seen, isManual: isManual(seen) }, { ...card, securityCode: secret?.code }),
    async meanwhile(claimed, outcome) {
      wasFound = await askWhileOut(engine, acquirer, claimed, outcome);
    },
    read: acquirer.readSale,
    newsOf,
    record: (payment, answer, moment) => afterSale(payment, answer, card, moment),
    recordLate: (payment, answer, _, moment) => afterLateSale(payment, answer, moment),
  });
  if (secret && made && made.result.kind !== 'never-left') await codes.erase(id);
  if (wasFound && made?.result.kind === 'unknown')
    await engine.breaker(breaker).note({ kind: 'found', callEndedAt: engine.now() });
  if (made?.result.kind === 'never-left' || made?.result.kind === 'turned-away')
    throw new Stuck(`Payment ${id} did not reach the acquirer: ${inEnglish(made.result.words)}`);
}

/** Asking is safe, so a customer need not wait out the timeout of an answer that is not coming. Gives whether it found a sale. */
async function askWhileOut(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  claimed: Payment,
  outcome: Promise<unknown>,
): Promise<boolean> {
  // When many sales hang, these must not crowd out the questions that settle a payment.
  const call = safeCall(engine, { ...acquirer.limits.query, patience: SECOND / 2 });
  try {
    for (const wait of engine.settings.timings.sales.whileOut) {
      if (!(await engine.outlasts(outcome, wait))) return false;
      const askedAt = engine.now();
      const found = await findOwnSales(call, acquirer, claimed, askedAt);
      if (found.sales.length === 0) continue;
      const payment = await engine.rows.change(claimed, (current, moment) =>
        afterEarlyQuestion(current, found, askedAt, moment),
      );
      if (payment?.state !== 'authorizing') return true;
    }
  } catch (error) {
    engine.log.debug(
      { payment: claimed.id, reason: describeError(error) },
      'could not ask while the sale was out',
    );
  }
  return false;
}

function newsOf(answer: SaleAnswer): BreakerNews {
  const { kind, words } = answer;
  // Each such payment is declined cleanly, so nothing else would tell anyone that no sale can be made.
  if (kind === 'turned-away' || (kind === 'sale' && answer.sale.declineCode === 'merchant-problem'))
    return { kind: 'useless', words };
  return kind === 'never-left' || kind === 'unknown' ? { kind, words } : { kind: 'answered' };
}

/** Asks the acquirer what became of a payment, if a question is due. It never charges, captures or voids. */
export async function askAboutPayment(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  id: string,
): Promise<void> {
  const { settings } = engine;
  const seen = await engine.rows.find(id);
  if (!seen || !isDue(nextQuestionOf(seen), engine.now())) return;

  const question = await ask(engine, {
    system: acquirer.id,
    limit: acquirer.limits.query,
    call: seen.call,
    terms: termsOf(seen, settings),
    breaker: mayBeAbsent(seen) ? breakerOf('sales', settings) : undefined,
    control: controlAt(acquirer),
    question: (call) => findOwnSales(call, acquirer, seen, engine.now()),
    clueOf,
  });
  await tellBreakers(engine, seen, question.answer.sales);

  await engine.rows.change(seen, (payment, moment) =>
    afterQuestion(payment, question, question.answer, moment),
  );
  const { failure } = question.answer;
  if (failure) throw new Stuck(`Payment ${id} will be asked about again: ${inEnglish(failure)}`);
}

function findOwnSales(call: SafeCall, acquirer: Acquirer, payment: Payment, now: Date): Promise<SalesFound> {
  const { requestId, acceptedAt } = payment;
  const mayBeForgotten = plus(acceptedAt, acquirer.queryMemory) < now;
  return findSalesOf(call, acquirer, requestId, { ...knownSalesOf(payment), mayBeForgotten });
}

function knownSalesOf(payment: Payment): KnownSales {
  const idsOf = (holds: (sale: Sale) => boolean): string[] => payment.sales.filter(holds).map(({ id }) => id);
  const onlyFollowsKnownSale =
    (isIn(payment, ...UNCAPTURED) ||
      (refundsOwed(payment).length > 0 && isIn(payment, 'confirmed', 'refunding'))) &&
    !payment.call.watchUntil &&
    !payment.call.recheckUntil;
  return {
    undenied: idsOf(({ status }) => status !== 'denied'),
    settled: idsOf(({ status }) => status === 'voided'),
    kept: idsOf(
      ({ id, kept, status }) =>
        kept && status === 'charged' && !payment.call.recheckUntil && !currentRefund(payment, id),
    ),
    seekOthers: !onlyFollowsKnownSale,
  };
}
