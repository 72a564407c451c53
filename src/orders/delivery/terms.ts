import type { Call } from '../../calls/call.ts';
import { withQuestionAt } from '../../calls/call.ts';
import type { Terms } from '../../calls/inquiry.ts';
import { planned } from '../../calls/inquiry.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { StoredOrder } from '../order.ts';

// How an order's insert is asked about, by what is to be learnt.

/** For a lost answer. A second insert cannot be undone, so without a control a person decides. */
export function settlingTerms({ timings: { inserts } }: Settings): Terms {
  const { ask, grace, escalateAfter } = inserts;
  return { ask, absence: { grace, trustsWithoutControl: false }, giveUpAfter: escalateAfter };
}

/** For a delivered order. A mistake here only opens a case, so the wait has an end even with no control. */
export function readBackTerms({ timings: { inserts } }: Settings): Terms {
  const { ask, grace, escalateAfter } = inserts;
  return { ask, absence: { grace, trustsWithoutControl: true }, giveUpAfter: escalateAfter };
}

/** For an order that a person must decide on. It is still looked for, at least hourly by default. */
function watchingTerms({ timings: { inserts } }: Settings): Terms {
  return { ask: inserts.watchEscalated };
}

export function termsOf({ state, missingSince, call }: StoredOrder, settings: Settings): Terms {
  if (state === 'escalated' || missingSince) return watchingTerms(settings);
  if (state === 'delivered') return readBackTerms(settings);
  // "Not found" does not make an unrecorded call safe to send: someone may have dismissed the order. So after a few
  // questions a person decides.
  return call.isUnrecorded ? { ask: settings.timings.inserts.ask, giveUpAfter: 0 } : settlingTerms(settings);
}

/** The call of an order that goes to a person. With no lookup it stays open, and is asked nothing. */
export function watched(call: Call, { settings, now }: Moment): Call {
  return settings.has.lookup ? planned(call, watchingTerms(settings), now) : withQuestionAt(call, null, now);
}
