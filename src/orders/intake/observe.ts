import type { Moment } from '../../platform/db/transaction.ts';
import { earliestOf } from '../../platform/time.ts';
import type { Content, Observation } from '../../ports/observation.ts';
import { contentsOf, withoutErased } from '../erased.ts';
import type { Shown } from '../merge.ts';
import { merge, newest, shownIn } from '../merge.ts';
import type { Order } from '../order.ts';
import { newParties } from '../parties.ts';

/** Takes in what PIED showed. */
export function observe(order: Order, observations: readonly Observation[], { now }: Moment): Order {
  let facts = order.facts;
  let last = order.lastShown ?? (facts && shownIn(facts));
  let reversed = false;
  let { traceparent } = order;
  const shown: Content[] = [];
  for (const observation of observations.toSorted((a, b) => a.seenAt - b.seenAt)) {
    const content = withoutErased(order, observation.content);
    shown.push(content);
    facts = merge(facts, { ...observation, content });
    reversed ||= last !== null && isReversal(last, shownIn(facts));
    last = shownIn(facts);
    // An open call stays in the trace of the webhook that led to it.
    if (observation.source === 'webhook' && order.call.state === 'closed')
      traceparent = observation.traceparent ?? null;
  }
  const isNews = observations.some(({ source }) => source !== 'fetch');
  const overtookFetch = facts !== null && newest(facts).source === 'webhook';
  const firstSight = {
    subject: order.code,
    from: null,
    to: order.state,
    cause: observations[0]?.source ?? '',
  };
  return {
    ...order,
    // One that the gate let through before it was put back from the journal is not paid at first sight.
    facts:
      facts && !order.facts && order.dueSince && !order.enqueuedByOperator
        ? { ...facts, seenUnpaid: true }
        : facts,
    lastShown: null,
    traceparent,
    paidAt: order.paidAt ?? firstPaidAt(observations),
    newParties: newParties(order.code, shown, contentsOf(order)),
    enqueuedByOperator: order.enqueuedByOperator && !reversed,
    // A fetch's own answer never renews the attempts, so fetching cannot feed itself.
    fetchAttempts: isNews ? 0 : order.fetchAttempts,
    fetchAt: order.fetchAt && order.fetchAttempts > 0 && (isNews || overtookFetch) ? now : order.fetchAt,
    steps: order.facts ? order.steps : [...order.steps, firstSight],
  };
}

/** A poll may come days after the payment whose webhook was missed, so there PIED's own time of the change counts. */
function firstPaidAt(observations: readonly Observation[]): Date | null {
  return earliestOf(
    observations.map(
      ({ paid, source, seenAt, lastUpdate }) =>
        paid && new Date(source === 'poll' ? Math.min(lastUpdate ?? seenAt, seenAt) : seenAt),
    ),
  );
}

function isReversal(before: Shown, after: Shown): boolean {
  return (before.paid && !after.paid) || (!before.removed && after.removed);
}
