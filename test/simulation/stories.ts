import { FULL } from '../support/observations.ts';
import { playHold } from './holds.ts';
import { pick } from './outside.ts';
import { mayFollow } from './promises.ts';
import { hasLiveRival } from './web.ts';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const PART = 10_000;
const PRICE = 129_900;

const isGood = ({ status, amountCents }) => status === 'charged' && amountCents === PRICE;

export const SKUS = ['MOD-550', 'INV-5K'];

/** The shop says how many of a SKU it has. */
export async function countStock({ product, clock, random, journal, stock, counted }, payments, sku) {
  await journal.caughtUp();
  const onHand = 1000 + Math.floor(1000 * random());
  const taken = [...payments.rows.values()].filter(({ confirmedAt }) => confirmedAt).map(({ id }) => id);
  counted.set(sku, { onHand, taken: new Set(taken) });
  stock.set(sku, { sku, onHand, reserved: stock.get(sku)?.reserved ?? 0 });
  const entry = { kind: 'stock', subject: sku, at: clock.now(), data: { onHand } };
  journal.append([journal.commit(product.encode(entry))]);
}

/** PIED shows an order unpaid, then mostly paid, and sometimes reversed. An operator looks at those in a case. */
export function playOrder(world, orders, erp, stories, code) {
  const { product, settings, clock, random, journal, operatorsComeAt } = world;
  const orderCreated = clock.time();
  const story = { name: code, isOrder: true, wasPaid: false, isPaid: false, failedInserts: 0 };
  stories.set(code, story);
  story.mayBeHeldUp = erp.isCredulous;
  // With no lookup, nothing could tell a false yes from a true one.
  const trouble = pick(random, { refused: 0.02, poison: 0.02, swallowed: settings.has.lookup ? 0.03 : 0 });
  erp.troubles.set(code, trouble);
  story.wasSwallowed = trouble === 'swallowed';

  /** Gives the rule that takes in what PIED now shows. */
  function observing(source) {
    if (!orders.rows.has(code)) orders.put(product.newOrder(code, clock.now()));
    const seenAt = clock.time();
    const observation = {
      code,
      eventId: `${seenAt}`,
      source,
      seenAt,
      lastUpdate: seenAt,
      orderCreated,
      paid: story.isPaid,
      content: FULL,
    };
    return (order, moment) => product.observe(order, [observation], moment);
  }

  async function show(paid) {
    await journal.caughtUp();
    Object.assign(story, { isPaid: paid, wasPaid: story.wasPaid || paid });
    await orders.changeByWorker(code, observing('webhook'));
  }

  story.poll = () => journal.append(orders.commit(code, observing('poll')).entries);

  function act(name) {
    const [isAllowed, { apply }] = [product.APPLIES[name], product.ORDER_ACTIONS[name]];
    return orders.change(code, (order, moment) =>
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

  void show(false);
  const paidAt = clock.time() + 1 + Math.floor(5 * MINUTE * random());
  story.isFraud = random() < 0.03;
  // Nobody can dismiss an order that a rewind has taken away, and that PIED has yet to show again.
  if (story.isFraud)
    clock.at(paidAt, async () => {
      story.isFraud = (await act('dismiss')) !== undefined;
    });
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
  const purchaseId = first?.purchaseId ?? name;
  const { id, requestId } = product.idsOf(name, purchaseId);
  const body = {
    purchaseId,
    amountCents: PRICE,
    customer: { name: 'Cliente Exemplo' },
    items: [{ sku: SKUS[Math.floor(SKUS.length * random())], quantity: 1 + Math.floor(3 * random()) }],
    card: { token: 'card', brand: 'Visa' },
    ...(world.capturesLater && random() < 0.5 && { capture: 'manual' }),
  };
  const [keys, eventIds] = [new Set(), new Set()];
  const story = { id, name, purchaseId, askedCents: 0, refundKeys: keys, submit, cancelInHaste, hearEvent };
  story.payUnderNewKey = () => {
    story.again ??= playPayment(world, shop, stories, `${name}-again`, story);
  };
  stories.set(requestId, story);

  function submit() {
    ask().catch((error) => world.fail(`accepting failed: ${error.stack}`));
  }

  /** The shop tries again for as long as the refusal may pass. */
  async function ask() {
    await world.journal.caughtUp();
    const hadPayment = payments.rows.has(id);
    if (!hadPayment) story.decidedAt = undefined;
    const answer = await post(name, body);
    if (!answer) return clock.at(clock.time() + Math.ceil(20 * SECOND * random()), submit);
    const { refusal, payment, isNew } = answer;
    if (isNew && hadPayment) world.fail(`one key made two payments: ${name}`);
    if (payment) hear(payment.state, payment);
    const rival = refusal?.extra.payment;
    if (rival?.state === 'confirmed') story.wasPaidAgain ||= acquirer.salesOf(rival.requestId).some(isGood);
    world.reach(`the shop hears ${refusal?.slug ?? (isNew ? 'accepted' : 'its earlier payment')}`);
    if (refusal && !rival) world.fail(`a payment was refused: ${name}, ${refusal.message}`);
    if (rival && rival.state !== 'confirmed') clock.at(clock.time() + 2 * MINUTE, submit);
  }

  function hear(state, { acceptedAt, resolveBy }) {
    story.heard = state;
    story.times ??= { acceptedAt: new Date(acceptedAt), resolveBy: new Date(resolveBy) };
    if (state !== 'confirmed') return;
    story.hasShipped = true;
    story.times.confirmedAt ??= payments.rows.get(id)?.confirmedAt;
  }

  /** The shop knows an event that comes again by its id. */
  function hearEvent(event) {
    if (eventIds.has(event.id)) return;
    eventIds.add(event.id);
    const { data } = JSON.parse(event.body);
    if (event.type !== `payment.${data.state}`) return;
    story.hasWavered ||= data.state === story.lastEvent || !mayFollow(story.lastEvent, data.state);
    story.lastEvent = data.state;
    hear(data.state, data);
  }

  function act(action, isWise) {
    const { isAllowed, apply } = product.PAYMENT_ACTIONS[action];
    payments.change(id, (payment, moment) => {
      if (!isAllowed(payment) || !isWise(payment)) return payment;
      // Postgres refuses this.
      if (action === 'confirm' && hasLiveRival(payments, payment)) return payment;
      story.wasCalledOff ||= action === 'cancel' || action === 'refund';
      // The console warns that cancelling a hold refunds a capture which has worked.
      story.wasRefundAsked ||=
        action === 'refund' || (action === 'cancel' && product.UNCAPTURED.includes(payment.state));
      if (action === 'cancel' && story.hasShipped)
        world.reach('a payment that has shipped is cancelled in doubt');
      return apply(payment, { cause: 'operator', operator: 'admin' }, moment);
    });
  }

  function cancelInHaste() {
    act('cancel', () => true);
  }

  submit();
  if (body.capture) playHold(world, shop, story, { requestId, priceCents: PRICE });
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
      const gapEnd = world.unknownGapEnd();
      const mayRepeat = gapEnd !== null && (payment.ambiguousAt !== null || gapEnd >= payment.acceptedAt);
      const request = { key, amountCents: PART, mayRepeat };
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

  if (random() < 0.15) {
    for (const key of ['first', 'second', 'first', 'second'])
      clock.at(clock.time() + Math.ceil(60 * MINUTE * random() ** 2), () => askForPart(key));
    for (const hours of [0, 2, 4, 6]) clock.at(operatorsComeAt + hours * HOUR, settleRefund);
    return story;
  }

  const action = pick(random, { confirm: 0.1, cancel: 0.1, refund: 0.05 });
  if (!action) return story;
  clock.at(clock.time() + Math.ceil(45 * MINUTE * random() ** 2), () => {
    const isCharged = acquirer.salesOf(requestId).some((sale) => isGood(sale) && !sale.isCancelling);
    act(action, () => action !== 'confirm' || isCharged);
  });
  return story;
}
