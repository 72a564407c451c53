import type { Moment } from '../../platform/db/transaction.ts';
import { isIn } from '../../platform/rows/states.ts';
import { comparableTid } from '../../ports/statements.ts';
import { addFileCharge, disputeFileCharge, endFileCharges, mayBeSale } from '../file-charges.ts';
import { move, note, type Payment, recheck, type Sale, stands, watch, withSale } from '../payment.ts';
import { countVoided } from '../refunds/proof.ts';
import { currentRefund } from '../refunds/refund.ts';
import { recordChargeback } from '../refunds/reversals.ts';
import { followRefunds } from '../sales/apply-sales.ts';
import type { Finding } from './finding.ts';
import { reversedSale } from './judge.ts';

/** What a finding does to its payment, which may have moved on since the file was read. */
export function applyFinding(payment: Payment, finding: Finding, moment: Moment): Payment {
  if (isIn(payment, 'pending', 'authorizing')) return payment;
  const sale = reversedSale(payment, finding.tid);
  switch (finding.kind) {
    case 'charged-not-confirmed':
    case 'duplicate-charge':
      return chargeRevealed(payment, finding, moment);
    case 'other-tid':
    case 'unknown-status':
    case 'ask':
      return recheck(payment, moment);
    case 'never-charged':
      // A sale that a query has shown, such as an authorization, is still followed up, though no file lists it.
      return payment.state === 'escalated'
        ? watch(move(payment, 'cancelled', { cause: 'not-in-statement' }, moment), moment, 'now')
        : payment;
    case 'cancellation':
      return sale
        ? cancellationShown(payment, sale, finding.amountCents, moment)
        : endFileCharges(payment, ({ tid }) => tid === finding.tid, 'acquirer', moment);
    case 'chargeback':
    case 'chargeback-undone': {
      const cents = finding.kind === 'chargeback' ? finding.amountCents : 0;
      const disputed = disputeFileCharge(payment, finding.tid, cents, moment);
      return sale ? recordChargeback(disputed, sale, cents, 'statement', moment) : disputed;
    }
    default:
      return payment;
  }
}

/** A file alone never confirms or refunds: it makes Vigia ask now, and keep asking. */
export function chargeRevealed(
  payment: Payment,
  { kind, tid, amountCents }: Finding,
  moment: Moment,
): Payment {
  const asking = watch(note(payment, { cause: 'statement' }), moment, 'now');
  const sale = tid === null ? undefined : reversedSale(payment, tid);
  if (sale?.tid && sale.wasCharged) return asking;
  // An authorization that was captured after all. Vigia is voiding it, so nobody must be asked to repay it by hand.
  const authorization = payment.sales.find(
    (own) => !own.wasCharged && currentRefund(payment, own.id) && mayBeSale({ tid, amountCents }, own),
  );
  if (authorization) return withSale(asking, authorization.id, { wasCharged: true });
  return addFileCharge(
    asking,
    { tid, amountCents, cause: kind === 'duplicate-charge' ? 'second-sale' : 'late-charge' },
    moment,
  );
}

function cancellationShown(payment: Payment, sale: Sale, cents: number, moment: Moment): Payment {
  const isWhole = cents >= sale.amountCents;
  const ended = endFileCharges(
    payment,
    ({ tid }) => isWhole && tid === comparableTid(sale.tid),
    'acquirer',
    moment,
  );
  if (!stands(sale)) return ended;
  // A query may have counted this part already, so the larger amount stands.
  const patch: Partial<Sale> = isWhole
    ? { status: 'voided', kept: false }
    : { voidedCents: Math.max(cents, sale.voidedCents) };
  return followRefunds(
    countVoided(withSale(ended, sale.id, patch), { ...sale, ...patch }, 'statement', moment),
    moment,
  );
}
