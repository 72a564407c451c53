// Harm that the product is known to do, as docs/known-faults.md tells. A run reports each case, and goes on.
// Each test names the whole chain of causes, so that the same harm from any other cause breaks the run.

const NO_PAYMENT = 'a charge stands that has no payment';

const isOlder =
  (payment) =>
  ({ acceptedAt }) =>
    acceptedAt < payment.acceptedAt;

/** Redis was lost too, and the query that came before the repeat's own sale missed the first. */
function isRepeatTakenForNew({ payment, ledger, story }) {
  if (!payment || !story.isForgotten || !story.isRedisLost) return false;
  const until = payment.call.sentAt ?? story.decidedAt;
  return (
    ledger.requests.filter(isOlder(payment)).length === 1 &&
    ledger.missedAt.some((at) => payment.acceptedAt <= at && at <= until)
  );
}

/** Each is given the harm, the payment if Vigia has it, the acquirer's ledger, the story, the settings and the judge. */
const KNOWN_FAILURES = {
  'repeat-charged-again'({ harm, payment, ledger, story, judge }) {
    if (!['a sale was sent twice', 'a wrongful charge stands'].includes(harm)) return false;
    if (!isRepeatTakenForNew({ payment, ledger, story })) return false;
    const isOfGap = isOlder(payment);
    // The harm must be that one request's doing, and a sale of it that a query has shown since is not excused.
    const isUnseen = (sale) => isOfGap(sale) && !payment.sales.some(({ id }) => id === sale.id);
    const without = {
      requests: ledger.requests.filter((request) => !isOfGap(request)),
      sales: ledger.sales.filter((sale) => !isUnseen(sale)),
    };
    return !judge(payment, without, story).includes(harm);
  },

  /** A new key took the purchase before the repeat. Redis was lost, or a query missed the sale after the grace. */
  'new-key-charged-again'({ harm, ledger, story: { isForgotten, isRedisLost, newKey }, settings }) {
    if (harm !== NO_PAYMENT || !isForgotten || !newKey) return false;
    const counts = Math.max(
      newKey.askedAt,
      ledger.requests[0].acceptedAt.getTime() + settings.timings.sales.grace,
    );
    return isRedisLost || ledger.missedAt.some((at) => counts <= at && at <= newKey.acceptedAt);
  },

  /** The shop was told that the purchase is off, so it rightly never repeats the payment. */
  'forgotten-late-charge': ({ harm, story }) => harm === NO_PAYMENT && story.isForgotten && story.wasToldOff,
};

export const KNOWN_FAILURE_NAMES = Object.keys(KNOWN_FAILURES);

export function knownFailureOf(evidence) {
  return KNOWN_FAILURE_NAMES.find((name) => KNOWN_FAILURES[name](evidence));
}
