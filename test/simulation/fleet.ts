import { createRows, engineFor, stepIn } from './memory.ts';

// Stands for the queues and the scheduler. As in production, a job may be lost or run twice, and the
// sweep makes up for whatever is overdue.

const dueToBeMade = (call) => (call?.state === 'due' ? call.dueAt : null);

export function createFleet(world, erp, acquirer) {
  const { product, settings, clock, random, journal, outbox, stock } = world;
  const sweepInterval = settings.timings.sweep.interval;
  const planned = new Map();
  const lastRunFor = new Map();

  // A change that leaves the due time as it was adds no job, so that row waits for the sweep.
  function nudgedAt(name, dueAt) {
    const due = dueAt()?.getTime();
    return due !== undefined && lastRunFor.get(name) === due ? clock.time() + sweepInterval : due;
  }

  /** Runs a job at its due time, and again at each sweep for as long as `dueAt` says that it is overdue. */
  function plan(name, table, dueAt, work, at = nudgedAt(name, dueAt)) {
    if (at === undefined || planned.get(name) <= at) return;
    planned.set(name, at);
    clock.at(at, () => {
      if (planned.get(name) !== at) return;
      planned.delete(name);
      // The sweep never doubles a job that is running, until the job's lock has run out.
      const sweep = (wait) =>
        dueAt() && plan(name, table, dueAt, work, Math.max(dueAt().getTime(), clock.time() + wait));
      if (dueAt() > clock.now() || !dueAt()) return sweep(0);
      lastRunFor.set(name, dueAt().getTime());
      const roll = world.isCalm() ? 1 : random();
      const runs = roll < 0.02 ? 0 : roll < 0.05 ? 2 : 1;
      for (let run = 0; run < runs; run++) {
        work(engineFor(world, table)).catch((error) => {
          if (!(error instanceof product.Stuck)) world.fail(`${name} failed: ${error.stack}`);
        });
      }
      sweep(runs === 0 ? sweepInterval : 3 * sweepInterval);
    });
  }

  const orders = createRows(world, {
    table: product.ORDERS,
    asRead: (order) => ({
      ...order,
      gaps: [...world.gaps.values()].filter(({ isCovered, polledAt }) => !isCovered || !polledAt),
    }),
    writtenAt: ({ code, deliveredBy, call }) =>
      deliveredBy === 'insert' && call.verdict === 'found' && { key: code, writtenAt: call.sentAt },
    onChange: world.onOrder,
    planJobs({ code }) {
      const order = () => orders.rows.get(code) ?? {};
      plan(
        `dispatch ${code}`,
        orders,
        () => dueToBeMade(order().call),
        (engine) => product.dispatchOrder(engine, erp, code, async () => null),
      );
      plan(
        `ask ${code}`,
        orders,
        () => product.questionDueAt(order().call ?? {}),
        (engine) => product.askAboutOrder(engine, erp, code),
      );
      plan(
        `review ${code}`,
        orders,
        () => (order().openCase ? null : order().reviewAt),
        () => orders.changeByWorker(code, (row, moment) => product.review(row, false, moment)),
      );
    },
  });

  function postEvents(change, now) {
    const { id } = change.after;
    const events = product
      .shopEventsOf(change, { settings, now })
      .map(({ payload }) => ({ ...payload, now }));
    if (events.length > 0) outbox.set(id, [...(outbox.get(id) ?? []), ...events]);
  }

  /** The worker that decided may have died before its append, so whoever tells the shop appends first. */
  async function tellShop(id, requestId) {
    await stepIn(world);
    await journal.caughtUp();
    journal.append(journal.waitingAbout([`payment ${id}`]));
    const events = outbox.get(id) ?? [];
    for (const event of events) world.onEvent(requestId, event);
    await stepIn(world);
    const left = (outbox.get(id) ?? []).filter((event) => !events.includes(event));
    outbox.set(id, left);
  }

  function endReservation({ reserved, confirmedAt }) {
    for (const { sku, quantity } of reserved) {
      const { onHand, reserved: all } = stock.get(sku);
      stock.set(sku, { sku, onHand: onHand - (confirmedAt ? quantity : 0), reserved: all - quantity });
    }
  }

  const payments = createRows(world, {
    table: product.PAYMENTS,
    writtenAt: ({ requestId, call }) =>
      call.verdict === 'found' && { key: requestId, writtenAt: call.sentAt },
    onChange(before, after) {
      if (before.reserved && !after.reserved) endReservation({ ...after, reserved: before.reserved });
      postEvents({ before, after }, clock.now());
      world.onPayment(before, after);
    },
    planJobs({ id, requestId, refunds }) {
      const payment = () => payments.rows.get(id) ?? { call: {}, captureCall: {}, refunds: [] };
      plan(
        `charge ${id}`,
        payments,
        () => dueToBeMade(payment().call),
        (engine) => product.chargePayment(engine, acquirer, id),
      );
      plan(
        `capture ${id}`,
        payments,
        () => dueToBeMade(payment().captureCall),
        (engine) => product.capturePayment(engine, acquirer, id),
      );
      plan(
        `ask ${id}`,
        payments,
        () => product.nextQuestionOf(payment()),
        (engine) => product.askAboutPayment(engine, acquirer, id),
      );
      plan(
        `deadline ${id}`,
        payments,
        () => payment().reviewAt,
        () => payments.changeByWorker(id, (row) => row),
      );
      plan(
        `tell ${id}`,
        payments,
        () => outbox.get(id)?.[0]?.now,
        () => tellShop(id, requestId),
      );
      for (const { saleId, number } of refunds) {
        plan(
          `void ${saleId} ${number}`,
          payments,
          () => dueToBeMade(payment().refunds[number - 1]?.call),
          (engine) => product.voidSale(engine, acquirer, id, saleId),
        );
      }
    },
  });

  return { orders, payments, postEvents };
}
