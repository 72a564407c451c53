import { FULL } from '../support/observations.ts';
import { pick } from './outside.ts';
import { hasLiveRival } from './web.ts';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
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
    orders.change(code, (order, moment) => product.observe(order, [observation], moment));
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
    const { state, openCase } = orders.rows.get(code);
    const isHeldUp = state === 'queued' && openCase && erp.isCredulous;
    if (state !== 'escalated' && openCase !== 'order-missing' && !isHeldUp) return;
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

/**
 * A shop asks for a payment, under the key `name`. An operator may later confirm what the portal shows charged,
 * cancel, or refund. `first` is the story of the purchase's earlier payment, if this is a new key for it.
 */
export function playPayment(world, shop, stories, name, first) {
  const { product, clock, random, operatorsComeAt } = world;
  const { post, payments, acquirer } = shop;
  const purchaseId = first?.name ?? name;
  const { id, requestId } = product.idsOf(name, purchaseId);
  const body = {
    purchaseId,
    amountCents: 129_900,
    customer: { name: 'Cliente Exemplo' },
    card: { token: 'card', brand: 'Visa' },
  };
  const story = { id, name, askedCents: 0, submit, cancelInHaste };
  story.payUnderNewKey = () => playPayment(world, shop, stories, `${name}-again`, story);
  stories.set(requestId, story);

  function submit() {
    ask().catch((error) => world.fail(`accepting failed: ${error.stack}`));
  }

  /** The shop tries again for as long as the refusal may pass. */
  async function ask() {
    const [askedAt, hadPayment] = [clock.time(), payments.rows.has(id)];
    if (!hadPayment) story.decidedAt = undefined;
    const { refusal, isNew } = await post(name, body);
    if (isNew && hadPayment) world.fail(`one key made two payments: ${name}`);
    if (isNew && first && !payments.rows.has(first.id)) first.newKey = { askedAt, acceptedAt: clock.time() };
    world.reach(`the shop hears ${refusal?.slug ?? (isNew ? 'accepted' : 'its earlier payment')}`);
    const mayPass = refusal?.status === 503 || (refusal?.extra.payment?.state ?? 'confirmed') !== 'confirmed';
    if (mayPass) clock.at(clock.time() + 2 * MINUTE, submit);
  }

  function act(action, isWise) {
    const { isAllowed, apply } = product.PAYMENT_ACTIONS[action];
    payments.change(id, (payment, moment) => {
      if (!isAllowed(payment) || !isWise(payment)) return payment;
      // Postgres refuses this.
      if (action === 'confirm' && hasLiveRival(payments, payment)) return payment;
      story.wasCalledOff ||= action === 'cancel' || action === 'refund';
      story.wasRefundAsked ||= action === 'refund';
      if (action === 'cancel' && story.hasShipped)
        world.reach('a payment that has shipped is cancelled in doubt');
      return apply(payment, { cause: 'operator', operator: 'admin' }, moment);
    });
  }

  function cancelInHaste() {
    act('cancel', () => true);
  }

  submit();
  // The customer clicks twice.
  if (random() < 0.05) clock.at(clock.time() + Math.ceil(SECOND * random()), submit);
  // The operator asks the shop whether the goods have shipped. A charge may show only at a later look.
  for (const wait of [0, 10 * HOUR])
    clock.at(operatorsComeAt + wait, () => {
      const keeps = story.hasShipped && !hasLiveRival(payments, { id, purchaseId });
      act(keeps ? 'confirm' : 'refund', (payment) => product.chargesInDoubt(payment).length > 0);
    });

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
    const made = acquirer.salesOf(requestId).flatMap(({ parts }) => parts).length;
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

  const action = pick(random, { confirm: 0.1, cancel: 0.1, refund: 0.05 });
  if (!action) return;
  clock.at(clock.time() + Math.ceil(45 * MINUTE * random() ** 2), () => {
    const isCharged = acquirer
      .salesOf(requestId)
      .some((sale) => sale.status === 'charged' && sale.amountCents === 129_900 && !sale.isCancelling);
    act(action, () => action !== 'confirm' || isCharged);
  });
}
