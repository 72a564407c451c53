import type { Selectable } from 'kysely';
import { ask } from '../../calls/ask.ts';
import { openEngine } from '../../calls/engine.ts';
import { provesAbsence } from '../../calls/inquiry.ts';
import type { ForgottenSalesTable } from '../../platform/db/tables.ts';
import { plus } from '../../platform/time.ts';
import type { Acquirer, SalesFound } from '../../ports/acquirer.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { controlAt, findingOf, findSalesOf, NO_SALES_KNOWN } from '../sales/asking.ts';
import { inquiryRules } from '../sales/attempt.ts';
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
  { requestId, sentAt }: ForgottenSale,
): Promise<Answer> {
  // The shop may be waiting for this answer, so one miss must do.
  const rules = { ...inquiryRules(ctx.settings), missesNeeded: 1 };
  const inquiry = { callEndedAt: plus(sentAt, acquirer.limits.sale.timeout), asks: 0, misses: 0 };
  const { answer, control, askedAt } = await ask(openEngine(ctx, paymentStore(ctx)), {
    limit: acquirer.limits.query,
    inquiry,
    rules,
    breaker: undefined,
    control: controlAt(acquirer),
    question: (call) => findSalesOf(call, acquirer, requestId, NO_SALES_KNOWN),
    findingOf,
  });
  const { sales, failure } = answer;
  const isSettled =
    sales.length > 0
      ? sales.every(({ status }) => status !== 'unfinished')
      : provesAbsence({ ...inquiry, misses: 1 }, control, rules, askedAt);
  return { ...answer, isSettled: isSettled && !failure };
}
