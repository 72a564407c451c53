import { findSales, listSaleIds, type SalesFound } from '../adapters/cielo/queries.ts';
import { checkControl } from '../core/control.ts';
import { type Control, provesAbsence } from '../core/inquiry.ts';
import { isIn } from '../core/states.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue } from '../platform/time.ts';
import { type Moment, transact } from '../platform/transaction.ts';
import { inquiryOf, planQuestion } from './asking.ts';
import { move, note, type Payment, refundsOwed, type Sale, type StoredPayment, watched } from './payment.ts';
import { findPayment, newestSaleBy } from './queries.ts';
import { learn } from './sales.ts';
import { changePayment } from './store.ts';

interface Question extends SalesFound {
  control: Control;
  askedAt: Date;
}

/** Asks the acquirer what became of a payment, if a question is due. It never charges and never voids. */
export async function inquirePayment(ctx: Context, id: string): Promise<void> {
  const seen = await findPayment(ctx.db, id);
  if (
    !seen ||
    !ctx.settings.cielo.merchantId ||
    isIn(seen, 'pending', 'authorizing') ||
    !isDue(seen.dueAt, ctx.now())
  )
    return;
  const question = await ask(ctx, seen);

  await transact(ctx, (tx) =>
    // Another worker that asked at the same time has counted this miss already.
    changePayment(tx, id, (payment) => afterQuestion(payment, question, payment.asks === seen.asks, tx)),
  );
  if (question.failure) throw new Stuck(`Payment ${id} will be asked about again: ${question.failure}`);
}

async function ask(ctx: Context, payment: StoredPayment): Promise<Question> {
  const controls = {
    system: 'cielo',
    newestWrittenBy: (time: Date) => newestSaleBy(ctx.db, time),
    isFound: (requestId: string) =>
      listSaleIds(ctx, requestId).then((listed) => listed.ok && listed.value.length > 0),
  };
  const control = mayBeAbsent(payment) ? await checkControl(ctx, controls, inquiryOf(payment)) : 'not-found';

  const idsOf = (holds: (sale: Sale) => boolean): string[] => payment.sales.filter(holds).map(({ id }) => id);
  const known = {
    undenied: idsOf(({ status }) => status !== 'denied'),
    settled: idsOf(({ status }) => status === 'voided'),
    kept: idsOf(({ kept }) => kept),
  };
  const onlyAwaitsRefund =
    payment.state === 'refunding' && refundsOwed(payment).length > 0 && !payment.watchUntil;
  const askedAt = ctx.now();
  return {
    control,
    askedAt,
    ...(await findSales(ctx, payment.requestId, { ...known, seekOthers: !onlyAwaitsRefund })),
  };
}

const mayBeAbsent = (payment: StoredPayment): boolean =>
  isIn(payment, 'ambiguous', 'escalated') && !payment.hasSale;

function afterQuestion(payment: Payment, question: Question, counts: boolean, moment: Moment): Payment {
  const { sales, failure, control, askedAt } = question;
  const missed = !failure && sales.length === 0;
  const detail = [...sales.map(({ words }) => words), failure].filter(Boolean).join('; ') || undefined;
  const asked = note(
    { ...payment, asks: payment.asks + 1, misses: payment.misses + Number(missed && counts) },
    { cause: causeOf(payment, question), detail },
  );

  // A late charge can be refunded, so even with no control the wait has an end.
  const rules = { grace: moment.settings.grace, trustsWithoutControl: true };
  if (missed && mayBeAbsent(asked) && provesAbsence(inquiryOf(asked), control, rules, askedAt)) {
    return move(
      asked,
      asked.state === 'ambiguous' ? 'declined' : 'cancelled',
      { cause: 'not-found' },
      moment,
      watched(moment),
    );
  }
  const news = { sales, complete: !failure, asOf: askedAt, cause: { cause: 'found' } };
  return planQuestion(learn(asked, news, moment), !failure, moment);
}

function causeOf({ hasSale }: Payment, { sales, failure }: Question): string {
  if (failure) return 'query-failed';
  if (sales.length > 0) return 'query-found';
  return hasSale ? 'query-unchanged' : 'query-missed';
}
