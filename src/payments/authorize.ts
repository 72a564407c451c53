import { type Card, readSaleAnswer, type SaleAnswer, saleRequest } from '../adapters/cielo/writes.ts';
import { closeCases, openCases } from '../cases/cases.ts';
import { paced } from '../core/pace.ts';
import { callOnce } from '../platform/call-once.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { backoff, isDue, plus, SECOND } from '../platform/time.ts';
import type { Moment, Tx } from '../platform/transaction.ts';
import { planQuestion } from './asking.ts';
import { becomeAmbiguous } from './clock.ts';
import { move, note, type Payment } from './payment.ts';
import { learn } from './sales.ts';
import { changePayment } from './store.ts';

/** Makes a payment's sale if it is due. Running it again, at any time and on any worker, makes no other. */
export async function authorize(ctx: Context, id: string): Promise<void> {
  const { cielo } = ctx.settings;
  if (!cielo.merchantId) return;

  const failure = await callOnce(ctx, {
    limit: { name: 'cielo-sale', timeout: cielo.timeout },
    async claim(tx, attempt) {
      // From the claim on, this is the only copy of the card's token.
      let card: Card | null = null;
      const payment = await changePayment(tx, id, (current) => {
        if (current.state !== 'pending' || !isDue(current.dueAt, tx.now)) return current;
        card = current.card;
        const call = {
          attemptId: attempt.id,
          attempts: current.attempts + 1,
          sentAt: tx.now,
          dueAt: attempt.leaseUntil,
        };
        return move(current, 'authorizing', { cause: 'sale' }, tx, call);
      });
      return card ? { request: saleRequest(cielo, payment, card), attemptId: attempt.id, card } : undefined;
    },
    async record(tx, outcome, { attemptId, card }) {
      const answer = readSaleAnswer(outcome);
      const payment = await changePayment(tx, id, (current) =>
        afterSale(current, attemptId, answer, card, tx),
      );
      await trackAcquirer(tx, answer, payment.attempts);
      return answer.kind === 'never-left' || answer.kind === 'turned-away' ? answer.words : undefined;
    },
  });
  if (failure) throw new Stuck(`Payment ${id} did not reach the acquirer: ${failure}`);
}

/** Once the payment has moved on without this call, only a sale still counts, and it always does. */
function afterSale(
  payment: Payment,
  attemptId: string,
  answer: SaleAnswer,
  card: Card,
  moment: Moment,
): Payment {
  const { now, settings } = moment;
  const isCurrent = payment.state === 'authorizing' && payment.attemptId === attemptId;
  const detail = answer.words;

  if (answer.kind === 'sale') {
    const cause = { cause: isCurrent ? 'answered' : 'late-answer', detail };
    const ended = isCurrent ? { ...payment, callEndedAt: now } : note(payment, cause);
    const learnt = learn(ended, { sales: [answer.sale], complete: true, asOf: now, cause }, moment);
    return planQuestion(
      learnt.state === 'authorizing'
        ? becomeAmbiguous(learnt, { cause: 'unfinished', detail }, moment)
        : learnt,
      true,
      moment,
    );
  }
  if (!isCurrent) return payment;

  switch (answer.kind) {
    case 'refused':
      return move(payment, 'declined', { cause: 'refused', detail }, moment);
    case 'turned-away':
      return move(payment, 'declined', { cause: 'not-sent', detail }, moment);
    case 'unknown':
      return becomeAmbiguous(payment, { cause: 'no-answer', detail }, moment);
    case 'never-left': {
      const dueAt = plus(
        now,
        backoff(payment.attempts, paced(settings, SECOND), paced(settings, 15 * SECOND)),
      );
      return move(payment, 'pending', { cause: 'never-left', detail }, moment, { card, dueAt });
    }
  }
}

export const ACQUIRER = { kind: 'acquirer-unreachable', subject: 'cielo' } as const;

// With the default backoff, the fifth attempt comes some fifteen seconds after the first.
const ATTEMPTS_BEFORE_ALERT = 5;

/** Each such payment is declined cleanly, so nothing else would tell anyone that no sale can be made. */
async function trackAcquirer(tx: Tx, { kind, words }: SaleAnswer, attempts: number): Promise<void> {
  if (kind === 'sale') await closeCases(tx, [ACQUIRER]);
  else if (kind === 'turned-away' || (kind === 'never-left' && attempts >= ATTEMPTS_BEFORE_ALERT)) {
    await openCases(tx, [{ ...ACQUIRER, details: { answer: words } }]);
  }
}
