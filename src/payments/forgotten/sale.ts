import type { Selectable } from 'kysely';
import { ask } from '../../calls/ask.ts';
import { noCall, withNewInquiry } from '../../calls/call.ts';
import { openEngine } from '../../calls/engine.ts';
import { conclude } from '../../calls/inquiry.ts';
import type { ForgottenSalesTable } from '../../platform/db/tables.ts';
import { plus } from '../../platform/time.ts';
import type { Acquirer, SalesFound } from '../../ports/acquirer.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { controlAt, findingOf, findSalesOf, NO_SALES_KNOWN } from '../sales/asking.ts';
import { settlingTerms } from '../sales/next-question.ts';
import { paymentStore } from '../store.ts';

/** A sale that Redis remembered, of a payment that a rewind took away and the shop has not repeated. */
export type ForgottenSale = Selectable<ForgottenSalesTable>;

export interface Answer extends SalesFound {
  /** Whether the sales that the acquirer shows are the whole story. */
  isSettled: boolean;
}

export async function askAbout(
  ctx: Runtime,
  acquirer: Acquirer,
  { paymentId, requestId, sentAt }: ForgottenSale,
): Promise<Answer> {
  // The shop may be waiting for this answer, so one miss must do.
  const terms = settlingTerms(ctx.settings, 1);
  const call = withNewInquiry(noCall('sale', paymentId), plus(sentAt, acquirer.limits.sale.timeout));
  const question = await ask(openEngine(ctx, paymentStore(ctx)), {
    system: acquirer.id,
    limit: acquirer.limits.query,
    call,
    terms,
    breaker: undefined,
    control: controlAt(acquirer),
    question: (send) => findSalesOf(send, acquirer, requestId, NO_SALES_KNOWN),
    findingOf,
  });
  const { answer } = question;
  const { sales, failure } = answer;
  const isSettled =
    sales.length > 0
      ? sales.every(({ status }) => status !== 'unfinished')
      : conclude(call, question, terms, ctx.now()).verdict === 'absent';
  return { ...answer, isSettled: isSettled && !failure };
}
