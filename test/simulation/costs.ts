import { partsOf } from './promises.ts';

// What it costs to lose Redis together with a rewind. Neither store then has a record of the gap, so no design could
// prevent these. A run counts each, and goes on. Each names its whole chain of causes, so that the same harm from any
// other cause breaks the run.

const isVoided = ({ status }) => status === 'voided';

/** The gap had one request, and the query that came before the repeat's own missed its sale. */
function isRepeatTakenForNew({ payment, ledger: { requests, missedAt }, story }) {
  return (
    story.isForgotten &&
    requests.length === 2 &&
    requests.filter(({ acceptedAt }) => acceptedAt < payment.acceptedAt).length === 1 &&
    missedAt.some((at) => payment.acceptedAt <= at && at <= payment.call.sentAt)
  );
}

/** Each `explains` is given the harm, the story and, for a payment, its row if Vigia has one and the acquirer's ledger. */
export const COSTS = {
  'repeat-charged-again': {
    means: 'a repeat was sent while queries hid its first sale, and was then watched for a second charge',
    explains: (evidence) => evidence.harm === 'a sale was sent twice' && isRepeatTakenForNew(evidence),
  },

  // Only one of the two sales may stand in the end, so the money is right if neither has had too much given back.
  'part-refunded-again': {
    means:
      'the shop repeated a partial refund on such a second sale, and one of the two was then voided whole',
    explains: (evidence) =>
      evidence.harm === 'more was given back than was asked' &&
      isRepeatTakenForNew(evidence) &&
      evidence.ledger.sales.every((sale) => partsOf([sale]) <= evidence.story.askedCents),
  },

  'new-key-charged-again': {
    means: 'a new key paid for the purchase before the repeat came, and Vigia refunded the first charge',
    explains: ({ harm, ledger, story }) =>
      harm === 'a good sale was voided' &&
      story.isForgotten &&
      story.wasPaidAgain &&
      ledger.requests.length === 1,
  },

  'charge-never-repeated': {
    means: 'the shop was told that the purchase is off, so it repeats nothing, and a late charge stands',
    needsPerson: true,
    explains: ({ harm, story }) =>
      harm === 'a charge stands that has no payment' && story.isForgotten && story.wasToldOff,
  },

  'refund-forgotten': {
    means: "an operator's refund went in the gap, and the payment shows as confirmed",
    needsPerson: true,
    explains: ({ harm, ledger, story }) =>
      harm === 'a payment is confirmed with no good charge' &&
      story.wasCalledOff &&
      ledger.sales.some(isVoided),
  },

  'reversed-order-forgotten': {
    means: 'an order was delivered in the gap and then reversed, so nothing shows that the ERP has it',
    needsPerson: true,
    explains: ({ harm, story }) =>
      harm === 'an order is in the ERP, and Vigia does not know' && !story.isPaid,
  },
};

/** Nothing is excused for a record that did not live through the loss of Redis. */
export function costOf(evidence) {
  if (!evidence.story.isRedisLost) return undefined;
  return Object.keys(COSTS).find((name) => COSTS[name].explains(evidence));
}
