import type { Observation } from '../core/observation.ts';
import { isIn } from '../core/states.ts';
import type { Moment } from '../platform/transaction.ts';
import { baselineOf, changesBetween, isWorthResending } from './changes.ts';
import { withConcern } from './concern.ts';
import { wantsFetch } from './gate.ts';
import { type Facts, isPaid, merge, newest } from './merge.ts';
import { move, type Order, raise } from './order.ts';
import { isAwaitingPied, verdictOf } from './standing.ts';

/** Takes in what PIED showed. */
export function observe(order: Order, observations: readonly Observation[], { now }: Moment): Order {
  let facts = order.facts;
  let reversed = false;
  for (const observation of observations.toSorted((a, b) => a.seenAt - b.seenAt)) {
    const merged = merge(facts, observation);
    reversed ||= facts !== null && isReversal(facts, merged);
    facts = merged;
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
    facts,
    enqueuedByOperator: order.enqueuedByOperator && !reversed,
    // A fetch's own answer never renews the attempts, so fetching cannot feed itself.
    fetchAttempts: isNews ? 0 : order.fetchAttempts,
    fetchAt: order.fetchAt && order.fetchAttempts > 0 && (isNews || overtookFetch) ? now : order.fetchAt,
    steps: order.facts ? order.steps : [...order.steps, firstSight],
  };
}

function isReversal(before: Facts, after: Facts): boolean {
  return (isPaid(before) && !isPaid(after)) || (!newest(before).value.removed && newest(after).value.removed);
}

/** Brings an order's state, due times and case in line with its facts. It follows every change. */
export function settle(order: Order, moment: Moment): Order {
  const { facts } = order;
  if (!facts) return order;
  const gated = passGate(order, facts, moment);
  const planned = planDispatch(planFetch(gated, facts, moment), moment);
  return withConcern(noticeChanges(planned, facts), moment);
}

function passGate(order: Order, facts: Facts, moment: Moment): Order {
  if (!isIn(order, 'captured', 'queued', 'rejected')) return order;
  const { due, why } = verdictOf(order, facts, moment);
  const fresh = { dueSince: moment.now, attempts: 0 };

  if (order.state === 'captured' && due) return move(order, 'queued', { cause: why }, fresh);
  if (order.state === 'queued' && !due) return move(order, 'captured', { cause: why }, { dueSince: null });
  if (
    order.state === 'rejected' &&
    due &&
    order.baseline &&
    isWorthResending(order.baseline, baselineOf(facts))
  ) {
    return move(order, 'queued', { cause: 'changed-in-pied' }, fresh);
  }
  return order;
}

function planFetch(order: Order, facts: Facts, { settings, now }: Moment): Order {
  if (!isIn(order, 'captured', 'queued', 'rejected') || !wantsFetch(facts, settings.gate)) {
    return { ...order, fetchAt: null, fetchAttempts: 0 };
  }
  if (!settings.pied.token) return { ...order, fetchAt: null };
  return order.fetchAttempts === 0 ? { ...order, fetchAt: order.fetchAt ?? now } : order;
}

function planDispatch(order: Order, moment: Moment): Order {
  if (order.state !== 'queued') return order;
  return { ...order, dueAt: isAwaitingPied(order, moment) ? null : (order.dueAt ?? moment.now) };
}

function noticeChanges(order: Order, facts: Facts): Order {
  if (order.state !== 'delivered') return order;
  const current = baselineOf(facts);
  if (!order.baseline) return { ...order, baseline: current };

  const changes = changesBetween(order.baseline, current);
  if (changes.length === 0) return { ...order, baseline: { ...order.baseline, paid: current.paid } };
  // The baseline moves on, so that the same change is not reported again by the next poll.
  return raise(
    { ...order, baseline: current },
    { kind: 'order-changed', subject: order.code, details: { changes } },
  );
}
