import { type Attempt, inquiryBegun } from '../../calls/attempt.ts';
import type { Inquiry, InquiryRules } from '../../calls/inquiry.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Why } from '../../platform/history/history.ts';
import { move, type Payment, type StoredPayment } from '../payment.ts';

// A payment's sale, as the engine sees it.

export function attemptOf({ attemptId, state, dueAt }: StoredPayment): Attempt {
  return { id: attemptId, isOut: state === 'authorizing', dueAt };
}

export function inquiryOf({ callEndedAt, acceptedAt, asks, misses }: StoredPayment): Inquiry {
  return { callEndedAt: callEndedAt ?? acceptedAt, asks, misses };
}

/** A late charge can be refunded, so even with no control the wait has an end. */
export function inquiryRules({ timings: { sales } }: Settings): InquiryRules {
  return { grace: sales.grace, ask: sales.ask, trustsWithoutControl: true };
}

export function becomeAmbiguous(
  payment: Payment,
  why: Why<'no-answer' | 'unfinished' | 'database-rewound'>,
  moment: Moment,
  callEndedAt = moment.now,
): Payment {
  return move(payment, 'ambiguous', why, moment, {
    ...inquiryBegun(callEndedAt, inquiryRules(moment.settings), moment.now),
    // It may repeat a forgotten payment, so a sale that turns up late may be one whose goods have shipped.
    doubt: payment.asksFirst ? 'open' : payment.doubt,
  });
}
