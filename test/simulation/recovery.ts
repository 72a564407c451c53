import { answering } from './sql.ts';
import { hasLiveRival, isLive } from './web.ts';

// Stands for src/recovery, whose statements are not simulated. It keeps their order, and the rules are the product's.

const [SECOND, MINUTE] = [1000, 60_000];
const OPEN = ['pending', 'authorizing', 'ambiguous', 'authorized', 'capturing'];

/** Gives the function that puts back the entries which the database lacks. */
export function createRecovery(world, { orders, payments, postEvents }, stories) {
  const { product, settings, clock, random, journal, stock, gaps } = world;
  const db = answering({
    'select * from stock': () => [...stock.values()].map((row) => ({ ...row })),
    'insert into "stock"': ({ parameters: [rows] }) => {
      for (const { sku, on_hand: onHand, reserved } of JSON.parse(rows))
        stock.set(sku, { sku, onHand, reserved });
    },
  });

  /** Gives the change that the entry stands for, or nothing if the row is past it. */
  async function take({ table, rows }, entry, blank, putBack) {
    const read = async () => [rows.get(entry.subject)].filter(Boolean);
    const replay = await product.openRowReplay({ db }, { ...table, read }, [entry], { cases: [] });
    const change = replay.take(entry, blank, putBack);
    if (change) world.onPutBack(table.entity, change.after);
    return change;
  }

  async function putBackOrder(entry) {
    const { image } = entry.data;
    const blank = { ...product.newOrder(entry.subject, image.firstSeenAt), steps: [], incidents: [] };
    const change = await take(orders, entry, blank, (stored) => product.putBackOrder(stored, image));
    if (change) orders.put(change.after);
  }

  /** Gives false if the index `one_live_payment` refuses it. Every event is posted again, even one that the shop took. */
  async function putBackPayment(entry, levels) {
    const { image } = entry.data;
    const change = await take(payments, entry, product.blankPayment(image), (stored) => ({
      ...product.putBackPayment(stored, image),
      reserved: levels.tracked(image.reserved),
    }));
    if (!change) return true;
    if (isLive(change.after) && hasLiveRival(payments, change.after)) return false;
    payments.put(change.after);
    levels.follow(change);
    postEvents(change, entry.at);
    return true;
  }

  function reviewUnsent() {
    for (const { code, state, unsent } of orders.rows.values()) {
      if (unsent === 'recent' || !['captured', 'delivered', 'dismissed'].includes(state))
        journal.append(orders.commit(code, (order) => order).entries);
    }
  }

  function finishPayments(isCovered) {
    const beforeDeadlines = (payment, rule, moment) =>
      payments.table.applyRule(rule(payment, moment), (same) => same, moment);
    const rule = isCovered ? product.declineWithoutCard : product.afterUnknownGap;
    for (const { id, state, refunds } of payments.rows.values()) {
      const isUnfinished =
        OPEN.includes(state) || refunds.some((refund) => !refund.refundedAt && !refund.droppedAt);
      if (isCovered ? state === 'pending' : isUnfinished)
        journal.append(payments.commit(id, rule, beforeDeadlines).entries);
    }
  }

  async function poll(askedAt) {
    await journal.caughtUp();
    for (const story of stories.values()) story.poll?.();
    for (const [key, gap] of gaps)
      if (!gap.polledAt && gap.noticedAt <= askedAt) gaps.set(key, { ...gap, polledAt: clock.now() });
    reviewUnsent();
  }

  return async (entries, hasHole) => {
    const [levels, noticedAt] = [await product.openStockReplay({ db }, [...stock.keys()]), clock.now()];
    let isCovered = !hasHole;
    for (const entry of entries) {
      if (entry.kind === 'stock') levels.put(entry.subject, entry.data.onHand);
      else if (entry.kind === 'order') await putBackOrder(entry);
      else if (!(await putBackPayment(entry, levels))) isCovered = false;
    }
    await levels.writing().execute(db);

    gaps.set(gaps.size, { noticedAt, isCovered, polledAt: null });
    if (!isCovered)
      world.breakers.patch('voids', {
        pausedUntil: new Date(clock.time() + settings.timings.voids.pauseAfterGap),
      });
    reviewUnsent();
    finishPayments(isCovered);
    // The sweep.
    for (const wing of [orders, payments]) for (const row of wing.rows.values()) wing.planJobs(row);
    clock.at(clock.time() + SECOND + Math.ceil(3 * MINUTE * random() ** 2), () => poll(noticedAt));
    world.onRecovered();
  };
}
