import type { Moment } from '../platform/db/transaction.ts';
import { mattersToOperator } from '../platform/history/history.ts';
import { isIn } from '../platform/rows/states.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { planCapture } from './captures/authorization.ts';
import { chargesInDoubt, followDoubt } from './doubt.ts';
import { fileChargesLeft } from './file-charges.ts';
import { passTime } from './pass-time.ts';
import { isDisputed, type Payment } from './payment.ts';
import { currentRefunds, refundsOwed } from './refunds/refund.ts';
import { idleRefund, planVoids } from './refunds/void-outcomes.ts';
import { withStateCase } from './state-case.ts';
import { RESERVING } from './states.ts';

/** Every change of a payment: time passes, the rule applies, and then all that follows from it. */
export function applyRule(before: Payment, rule: Rule<Payment>, moment: Moment): Payment {
  const ruled = planVoids(rule(passTime(before, moment), moment), moment);
  const after = withStateCase(planCapture(followDoubt(before, ruled, moment), moment), moment);
  return {
    ...after,
    reserved: isIn(after, ...RESERVING) ? after.reserved : null,
    version: before.version + Number(mattersToOperator(after.steps) || refundsDiffer(before, after)),
  };
}

/** An operator who refunds or marks decides on what is owed or in doubt, which refund is meant, and whether the sale is disputed. */
function refundsDiffer(before: Payment, after: Payment): boolean {
  const summaryOf = (payment: Payment): string => {
    const owed = refundsOwed(payment).map(({ number }) => number);
    const inFilesOnly = fileChargesLeft(payment).length;
    return JSON.stringify([
      payment.refunds.filter(({ isPartial }) => isPartial).map(({ refundedAt }) => Boolean(refundedAt)),
      owed,
      inFilesOnly,
      chargesInDoubt(payment).length,
      // With several refunds owed, a void going out changes which one the buttons act on. With one, it does not.
      currentRefunds(payment).length + inFilesOnly > 1 && idleRefund(payment)?.number,
      isDisputed(payment),
    ]);
  };
  return summaryOf(before) !== summaryOf(after);
}
