const [SECOND, MINUTE] = [1000, 60_000];
const OPEN = ['pending', 'authorizing', 'ambiguous'];
// Longer than the model of the acquirer ever hides a sale.
const LATE = 62 * MINUTE;

function callAfterRewind({ state, call }) {
  if (!['captured', 'queued', 'rejected'].includes(state)) return call;
  return { ...call, dueAt: null, state: state === 'queued' ? 'due' : 'closed' };
}

/**
 * Takes a copy now, and goes back to it seconds or many minutes later, under running workers. The signs and
 * the marking are SQL, which is not simulated: this marks what they would. The care that follows is real.
 */
export function planRewind(world, { orders, payments }, stories, keepsRedis) {
  const { product, clock, random } = world;
  const [restoreOrders, restorePayments] = [orders.copy(), payments.copy()];
  const later = (least, span) => clock.time() + least + Math.ceil(span * random() ** 2);

  function rewindOrders() {
    const doubt = { doubtedAt: clock.now(), doubtPolled: false, doubtSent: false };
    const codes = [...orders.rows.keys()];
    restoreOrders((order) =>
      ['delivered', 'dismissed'].includes(order.state)
        ? order
        : { ...order, ...doubt, call: callAfterRewind(order) },
    );
    for (const code of codes) {
      Object.assign(stories.get(code), { wasRewound: true, failedInserts: 0 });
      if (!orders.rows.has(code)) orders.rows.set(code, { ...product.newOrder(code, clock.now()), ...doubt });
    }
    clock.at(later(SECOND, 3 * MINUTE), () => {
      for (const code of codes) {
        stories.get(code).poll();
        orders.change(code, (order) => product.afterPoll(order, clock.now()));
      }
    });
  }

  function rewindPayments() {
    const before = [...payments.rows.values()];
    const pausedUntil = new Date(clock.time() + world.settings.timings.voids.pauseAfterRewind);
    world.breakers.patch('voids', { pausedUntil });
    if (!keepsRedis) world.logged.length = 0;
    const lastCall = (kind, id) => world.logged.findLast((call) => call.kind === kind && call.subject === id);
    for (const { requestId, state } of before)
      Object.assign(stories.get(requestId), { wasRewound: true, hasShipped: state === 'confirmed' });
    restorePayments((payment) => ({
      ...payment,
      rewound:
        OPEN.includes(payment.state) ||
        payment.refunds.some(({ refundedAt }) => !refundedAt) ||
        (['declined', 'cancelled'].includes(payment.state) && lastCall('void', payment.id) !== undefined),
    }));
    for (const { id, requestId, purchaseId, state } of before) {
      const [story, sale] = [stories.get(requestId), lastCall('sale', id)];
      if (payments.rows.has(id)) {
        if (random() < 0.2) clock.at(later(0, SECOND), story.cancelInHaste);
        continue;
      }
      if (sale)
        world.forgottenSales.set(id, { paymentId: id, requestId, purchaseId, sentAt: new Date(sale.at) });
      const wasToldOff = ![...OPEN, 'confirmed'].includes(state);
      Object.assign(story, { isForgotten: true, isRedisLost: !keepsRedis, wasToldOff });
      if (!wasToldOff) planRepeat(story);
    }
  }

  /** The shop repeats a forgotten payment at once, or after an hour. Its customer may pay anew meanwhile. */
  function planRepeat(story) {
    const isLate = random() < 0.3;
    clock.at(later(isLate ? LATE : 0, 10 * MINUTE), () => {
      story.repeat = `${isLate ? 'a late' : 'an early'} repeat ${keepsRedis ? 'with' : 'without'} Redis`;
      story.submit();
      if (random() < 0.3) clock.at(later(1, SECOND / 4), story.cancelInHaste);
    });
    if (random() < 0.2) clock.at(later(0, 20 * MINUTE), story.payUnderNewKey);
  }

  clock.at(later(SECOND, 30 * MINUTE), () => {
    world.counts.rewinds++;
    rewindOrders();
    rewindPayments();
    // So that the shop's repeats fail too.
    if (random() < 0.4) world.beginOutage('sales', 'lost-request');
  });
}
