import { isDeepStrictEqual as same } from 'node:util';
import { due } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { mattersToOperator } from '../platform/history/history.ts';
import { isIn } from '../platform/rows/states.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { type Content, isFull, type Observation } from '../ports/observation.ts';
import { ORDER_CHANGED } from './cases/changed.ts';
import { baselineOf, changesBetween, detailsOf, isWorthResending } from './changes.ts';
import { freeIfNew, isLookedFor, planLook } from './doubt.ts';
import { contentsOf, keepErased, noticeLatePayment, withoutErased } from './erased.ts';
import { verdictOf, waitsFor, wantsFetch } from './gate.ts';
import { contentOver, knownContent } from './known-content.ts';
import { type Facts, isBacklog, isPaid, merge, newest } from './merge.ts';
import { dueAfresh, isErased, move, type Order, raise } from './order.ts';
import { newParties } from './parties.ts';
import { withoutAnsweredCase, withStateCase } from './state-case.ts';

/** Every change of an order: the rule, then all that follows from it. */
export function applyRule(before: Order, rule: Rule<Order>, moment: Moment): Order {
  const ruled = withoutAnsweredCase(before, keepErased(rule(before, moment)));
  const derived = withSearchColumns(deriveState(ruled, moment));
  const after = noticeLatePayment(before, derived);
  const isNews =
    mattersToOperator(after.steps) ||
    before.missingSince !== after.missingSince ||
    isErased(before) !== isErased(after) ||
    contentDiffers(before, after);
  return isNews ? { ...after, version: before.version + 1 } : after;
}

/** A routine webhook, which repeats the order or shows less of it, changes nothing that an operator decides on. */
function contentDiffers(before: Order, after: Order): boolean {
  if (before.paid !== after.paid || before.totalCents !== after.totalCents) return true;
  if (!before.facts || !after.facts || newest(before.facts).hash === newest(after.facts).hash) return false;
  return changesBetween(baselineOf(before.facts, null), baselineOf(after.facts, null)).length > 0;
}

/** Some columns repeat what the facts say, so that they can be searched. */
function withSearchColumns(order: Order): Order {
  const { facts } = order;
  if (!facts) return order;
  const isUnsent = isPaid(facts) && !isIn(order, 'delivered', 'dismissed');
  const kind = order.state === 'captured' && isBacklog(facts) ? 'backlog' : 'recent';
  return {
    ...order,
    paid: isPaid(facts),
    unsent: isUnsent ? kind : null,
    totalCents: knownContent(facts, order.baseline).totalCents,
    orderCreatedAt: facts.orderCreated ? new Date(facts.orderCreated) : null,
    recoveredAt: facts.firstSeenPaid?.source === 'poll' ? new Date(facts.firstSeenPaid.at) : null,
  };
}

/** Takes in what PIED showed. */
export function observe(order: Order, observations: readonly Observation[], { now }: Moment): Order {
  let facts = order.facts;
  let reversed = false;
  let freed = freeIfNew(order, facts);
  const shown: Content[] = [];
  for (const observation of observations.toSorted((a, b) => a.seenAt - b.seenAt)) {
    const content = withoutErased(order, observation.content);
    shown.push(content);
    const merged = merge(facts, { ...observation, content });
    reversed ||= facts !== null && isReversal(facts, merged);
    facts = merged;
    freed = freeIfNew(freed, facts);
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
    ...freed,
    facts,
    newParties: newParties(order.code, shown, contentsOf(order)),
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

/** Brings an order's state, due times and case in line with its facts. */
export function deriveState(order: Order, moment: Moment): Order {
  const { facts } = order;
  if (!facts) return order;
  const gated = passGate(freeIfNew(order, facts), facts, moment);
  const planned = planDispatch(planLook(planFetch(gated, facts, moment), facts, moment), moment);
  return withStateCase(noticeChanges(planned, facts), moment);
}

function passGate(order: Order, facts: Facts, moment: Moment): Order {
  if (!isIn(order, 'captured', 'queued', 'rejected')) return order;
  const { due: isWanted, why } = verdictOf(order, facts, moment);
  const fresh = dueAfresh(order.call, moment.now);

  if (order.state === 'captured' && isWanted) return move(order, 'queued', { cause: why }, fresh);
  if (order.state === 'queued' && !isWanted)
    return move(order, 'captured', { cause: why }, { dueSince: null });
  if (order.state === 'rejected' && isWanted && order.baseline && isWorthResending(order.baseline, facts)) {
    return move(order, 'queued', { cause: 'changed-in-pied' }, fresh);
  }
  return order;
}

function planFetch(order: Order, facts: Facts, { settings, now }: Moment): Order {
  const isWanted = isIn(order, 'captured', 'queued', 'rejected')
    ? wantsFetch(facts, settings.gate, order.enqueuedByOperator)
    : mayHaveChangedUnseen(order, facts);
  if (!isWanted) return { ...order, fetchAt: null, fetchAttempts: 0 };
  if (!settings.has.orderApi) return { ...order, fetchAt: null };
  return order.fetchAttempts === 0 ? { ...order, fetchAt: order.fetchAt ?? now } : order;
}

/** A thin webhook cannot show a new address, billed party or product code. */
function mayHaveChangedUnseen(order: Order, facts: Facts): boolean {
  const { source, full } = newest(facts);
  return order.state === 'delivered' && !isErased(order) && source === 'webhook' && !full;
}

function planDispatch(order: Order, moment: Moment): Order {
  if (order.state !== 'queued' || isLookedFor(order)) return order;
  return {
    ...order,
    call: due(order.call, waitsFor(order, moment) ? null : (order.call.dueAt ?? moment.now)),
  };
}

function noticeChanges(order: Order, facts: Facts): Order {
  if (order.state !== 'delivered') return order;
  const { baseline } = order;
  if (!baseline) return { ...order, baseline: baselineOf(facts, null) };

  const current = { content: contentOver(facts, baseline.content), paid: isPaid(facts) };
  const changes = changesBetween(baseline, current);
  if (changes.length > 0) {
    // The baseline moves on, so that the same change is not reported again by the next poll.
    const details = detailsOf(changes, baseline, current);
    return raise({ ...order, baseline: current }, { kind: ORDER_CHANGED, subject: order.code, details });
  }
  // A baseline without prices cannot show a price change, so replace it once PIED gives the full order.
  // Also replace it when a removed order is reinstated, so that a second removal is noticed.
  const { content } = baseline;
  if (newest(facts).full && (!isPriced(content) || content.removed) && !same(baseline, current))
    return { ...order, baseline: current };
  return baseline.paid === current.paid ? order : { ...order, baseline: { ...baseline, paid: current.paid } };
}

function isPriced(content: Content): boolean {
  return isFull(content) && content.items.some(({ unitCents }) => unitCents !== null);
}
