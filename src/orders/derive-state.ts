import { isDeepStrictEqual as same } from 'node:util';
import { due } from '../calls/call.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { isIn } from '../platform/rows/states.ts';
import { type Content, isFull } from '../ports/observation.ts';
import { ORDER_CHANGED } from './cases/changed.ts';
import { baselineOf, changesBetween, detailsOf, isWorthResending } from './changes.ts';
import { askAfterGap, isOutdated } from './gaps.ts';
import { gateDecisionOf, waitsFor, wantsFetch } from './gate.ts';
import { contentOver } from './known-content.ts';
import { type Facts, isPaid, newest } from './merge.ts';
import { dueAfresh, isErased, move, type Order, raise } from './order.ts';
import { withStateCase } from './state-case.ts';

/** Brings an order's state, due times and case in line with its facts. */
export function deriveState(order: Order, moment: Moment): Order {
  const { facts } = order;
  if (!facts) return withStateCase(awaitFacts(order, moment), moment);
  // The gate lets no erased order through.
  if (isErased(order) && order.state === 'captured')
    return withStateCase(planFetch(order, facts, moment), moment);
  const gated = planFetch(passGate(order, facts, moment), facts, moment);
  const planned = planDispatch(askAfterGap(gated, facts, moment), moment);
  return withStateCase(isOutdated(planned) ? planned : noticeChanges(planned, facts), moment);
}

/** An order that was put back from the journal cannot go until PIED shows it. One that the poll did not list is fetched. */
function awaitFacts(order: Order, { settings, now }: Moment): Order {
  const isFetched =
    settings.has.orderApi && !isOutdated(order) && !isIn(order, 'captured', 'delivered', 'dismissed');
  const fetchAt = isFetched ? (order.fetchAt ?? (order.fetchAttempts === 0 ? now : null)) : null;
  return { ...order, fetchAt, ...(order.state === 'queued' && { call: due(order.call, null) }) };
}

function passGate(order: Order, facts: Facts, moment: Moment): Order {
  if (!isIn(order, 'captured', 'queued', 'rejected')) return order;
  const { due: isWanted, why } = gateDecisionOf(order, facts, moment);
  const fresh = dueAfresh(order.call, moment.now);

  if (order.state === 'captured' && isWanted) return move(order, 'queued', { cause: why }, fresh);
  if (order.state === 'queued' && !isWanted)
    return move(order, 'captured', { cause: why }, { dueSince: null });
  // The journal does not keep what was refused. A correction from now on is told from what PIED shows now.
  if (order.state === 'rejected' && !order.baseline && !isOutdated(order))
    return { ...order, baseline: baselineOf(facts, null) };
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
  if (order.state !== 'queued') return order;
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
