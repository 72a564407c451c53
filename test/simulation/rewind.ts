const [SECOND, MINUTE] = [1000, 60_000];
const OPEN = ['pending', 'authorizing', 'ambiguous'];

/**
 * Takes a copy now, and goes back to it seconds or many minutes later, under running workers. The signs and
 * the marking are SQL, which is not simulated: this marks what they would. The care that follows is real.
 */
export function planRewind(world, { orders, payments }, stories) {
  const { product, clock, random } = world;
  const [restoreOrders, restorePayments] = [orders.copy(), payments.copy()];
  const keepsRedis = random() < 0.5;
  const later = (least, span) => clock.time() + least + Math.ceil(span * random() ** 2);

  function rewindOrders() {
    const doubt = { doubtedAt: clock.now(), doubtPolled: false, doubtSent: false, doubtDueAt: null };
    const codes = [...orders.rows.keys()];
    restoreOrders((order) =>
      ['delivered', 'dismissed'].includes(order.state)
        ? order
        : { ...order, ...doubt, dueAt: order.state === 'queued' ? null : order.dueAt },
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
    for (const { id, state } of before)
      Object.assign(stories.get(id), { wasRewound: true, hasShipped: state === 'confirmed' });
    restorePayments((payment) => ({
      ...payment,
      rewound: OPEN.includes(payment.state) || payment.refunds.some(({ refundedAt }) => !refundedAt),
    }));
    for (const { id, state } of before) {
      if (payments.rows.has(id) || ![...OPEN, 'confirmed'].includes(state)) continue;
      // With Redis lost only a query knows of the sale, and the model hides one for up to an hour.
      clock.at(later(keepsRedis ? 15 * SECOND : 62 * MINUTE, 10 * MINUTE), () =>
        stories.get(id).submit({ asksFirst: true, rewound: keepsRedis && world.logged.has(id) }),
      );
    }
  }

  clock.at(later(SECOND, 30 * MINUTE), () => {
    world.counts.rewinds++;
    rewindOrders();
    rewindPayments();
  });
}
