import { FULL } from '../support/observations.ts';
import { pick } from './outside.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const PART = 10_000;

/** PIED shows an order unpaid, then mostly paid, and sometimes reversed. An operator looks at those in a case. */
export function playOrder({ product, settings, clock, random, operatorsComeAt }, orders, erp, stories, code) {
  const story = { wasPaid: false, isPaid: false, failedInserts: 0 };
  stories.set(code, story);
  story.mayBeHeldUp = erp.isCredulous;
  // With no lookup, nothing could tell a false yes from a true one.
  const trouble = pick(random, { refused: 0.02, poison: 0.02, swallowed: settings.has.lookup ? 0.03 : 0 });
  erp.troubles.set(code, trouble);
  story.wasSwallowed = trouble === 'swallowed';
  orders.rows.set(code, product.newOrder(code, clock.now()));

  function show(paid, source = 'webhook') {
    Object.assign(story, { isPaid: paid, wasPaid: story.wasPaid || paid });
    const seenAt = clock.time();
    const observation = {
      code,
      eventId: `${seenAt}`,
      source,
      seenAt,
      lastUpdate: seenAt,
      orderCreated: null,
      paid,
      content: FULL,
    };
    orders.change(code, (order, moment) => product.orderRules.observe(order, [observation], moment));
  }

  story.poll = () => show(story.isPaid, 'poll');

  function act(name) {
    const { isAllowed, apply } = product.ORDER_ACTIONS[name];
    orders.change(code, (order, moment) =>
      isAllowed(order) ? apply(order, { cause: name, operator: 'admin' }, moment) : order,
    );
  }

  // A careful operator, who acts on what the ERP holds.
  function operate() {
    const { state, concern } = orders.rows.get(code);
    const isHeldUp = state === 'queued' && concern && erp.isCredulous;
    if (state !== 'escalated' && concern !== 'order-missing' && !isHeldUp) return;
    const send = state === 'delivered' ? 'resend' : 'enqueue';
    story.failedInserts = 0;
    act(erp.ledger.has(code) ? 'mark-entered' : story.isFraud ? 'dismiss' : send);
  }

  show(false);
  const paidAt = clock.time() + 1 + Math.floor(5 * MINUTE * random());
  story.isFraud = random() < 0.03;
  if (story.isFraud) clock.at(paidAt, () => act('dismiss'));
  if (story.isFraud || random() < 0.95) clock.at(paidAt, () => show(true));
  if (random() < 0.05) clock.at(paidAt + 1 + Math.floor(20 * MINUTE * random() ** 3), () => show(false));
  if (random() < 0.5) clock.at(operatorsComeAt, operate);
}

/** A shop asks for a payment. An operator may later confirm what the portal shows charged, cancel, or refund. */
export function playPayment(world, payments, acquirer, stories, id) {
  const { product, settings, clock, random, operatorsComeAt } = world;
  const story = { submit, askedCents: 0 };
  stories.set(id, story);

  function submit(care) {
    const now = clock.now();
    const unset = [
      'reserved',
      'sentAt',
      'callEndedAt',
      'watchUntil',
      'confirmedAt',
      'revealedAt',
      'concern',
      'doubt',
      'recheckUntil',
      'fileCharges',
      'declineCode',
    ];
    story.decidedAt = undefined;
    payments.rows.set(id, {
      ...Object.fromEntries(unset.map((field) => [field, null])),
      id,
      requestId: id,
      amountCents: 129_900,
      card: { token: 'card' },
      state: 'pending',
      version: 1,
      acceptedAt: now,
      dueAt: now,
      resolveBy: new Date(clock.time() + settings.payments.deadline),
      attempts: 0,
      asks: 0,
      misses: 0,
      sales: [],
      refunds: [],
      hasSale: false,
      neverConfirm: false,
      ...care,
    });
    payments.change(id, (payment) => payment);
  }

  function act(name, isWise) {
    const { isAllowed, apply } = product.PAYMENT_ACTIONS[name];
    payments.change(id, (payment, moment) => {
      if (!isAllowed(payment) || !isWise(payment)) return payment;
      story.wasCalledOff ||= name === 'cancel' || name === 'refund';
      return apply(payment, { cause: 'operator', operator: 'admin' }, moment);
    });
  }

  submit();
  // The operator asks the shop whether the goods have shipped. A charge may show only at a later look.
  for (const wait of [0, 10 * HOUR])
    clock.at(operatorsComeAt + wait, () =>
      act(story.hasShipped ? 'confirm' : 'refund', (payment) => product.chargesInDoubt(payment).length > 0),
    );

  // The shop asks for a part back, and may repeat the request at any time, after a rewind too.
  function askForPart(key) {
    payments.change(id, (payment, moment) => {
      const request = { key, amountCents: PART, mayRepeat: world.counts.rewinds > 0 };
      if (product.refundableCents(payment) < PART || product.isRepeat(payment, request)) return payment;
      keys.add(key);
      story.askedCents = PART * keys.size;
      return product.requestRefund(payment, request, moment);
    });
  }

  // For a refund that waits for a person, the operator looks in the portal.
  function settleRefund() {
    const { refunds = [] } = payments.rows.get(id) ?? {};
    const waiting = refunds.find(({ help }) => help);
    if (!waiting) return;
    const made = acquirer.salesOf(id).flatMap(({ parts }) => parts).length;
    const ended = refunds.filter(({ refundedAt, cause }) => refundedAt && cause === 'shop').length;
    act(made > ended ? 'mark-refunded' : 'retry-refund', () => true);
  }

  const keys = new Set();
  if (random() < 0.15) {
    for (const key of ['first', 'second', 'first', 'second'])
      clock.at(clock.time() + Math.ceil(60 * MINUTE * random() ** 2), () => askForPart(key));
    for (const hours of [0, 2, 4, 6]) clock.at(operatorsComeAt + hours * HOUR, settleRefund);
    return;
  }

  const name = pick(random, { confirm: 0.1, cancel: 0.1, refund: 0.05 });
  if (!name) return;
  clock.at(clock.time() + Math.ceil(45 * MINUTE * random() ** 2), () => {
    const isCharged = acquirer
      .salesOf(id)
      .some((sale) => sale.status === 'charged' && sale.amountCents === 129_900 && !sale.isCancelling);
    act(name, () => name !== 'confirm' || isCharged);
  });
}
