import { readFileSync } from 'node:fs';
import { ROOT } from '../support/processes.ts';
import { answering } from './sql.ts';

// Stands for what lies under `web`, so that payments enter through the product's own accept.ts. Each statement that
// it sends is answered from the rows in memory.

const ENDED = ['declined', 'cancelled', 'refunded'];

/** Each column of `payments`, with its default and whether it is JSON. */
const COLUMNS = [
  ...readFileSync(`${ROOT}docs/schema.sql`, 'utf8')
    .match(/^CREATE TABLE payments \(.*?^\);/ms)[0]
    .matchAll(/^ +([a-z_]+) (\w+)(?:.* DEFAULT (\w+))?/gm),
].map(([, column, type, preset = 'null']) => ({
  field: column.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  isJson: type === 'json',
  preset: JSON.parse(preset),
}));

// Far more often than a worker, since a request has only this one step.
const DIES_BEFORE_APPEND = 0.02;

/** Gives the function that posts a payment. That one gives `{payment, isNew}`, `{refusal}`, or nothing if `web` died. */
export function createWeb(world, payments, acquirer) {
  const { product, settings, clock, random, journal, stock } = world;
  // No two requests are inside their transactions at once.
  let [inserted, hasDied] = [undefined, false];

  function insertPayment({ query }) {
    const [{ values }] = query.values.values;
    const given = Object.fromEntries(
      query.columns.map(({ column }, at) => [column.name, values[at]?.kind ? values[at].value : values[at]]),
    );
    inserted = {};
    for (const { field, isJson, preset } of COLUMNS)
      inserted[field] = isJson ? JSON.parse(given[field] ?? 'null') : (given[field] ?? preset);
    return [{ ...inserted, gapEnd: world.unknownGapEnd() }];
  }

  /** The statement that writes all that goes with a new payment. Its entry shows the call and the reservation. */
  function begin({ parameters }, onCommit) {
    const [stored] = JSON.parse(parameters.at(-1));
    const { call, reserved } = product.decode(stored.entry).data.image;
    const none = product.noCall('sale', inserted.id);
    const row = { ...inserted, reserved, call: { ...none, ...call }, sales: [], refunds: [], steps: [] };
    onCommit.push(() => {
      journal.commit(stored);
      payments.put(row);
      payments.planJobs(row);
      world.onPayment(undefined, row);
    });
  }

  function reserve({ parameters: [lines, skus] }, onCommit) {
    for (const [at, line] of lines.split('\n').entries())
      onCommit.push(() => stock.set(skus[at], { ...stock.get(skus[at]), ...JSON.parse(line) }));
  }

  const db = answering({
    'idempotency_key =': ({ parameters }) => {
      const [key, , purchaseId] = parameters.slice(-3);
      return [...payments.rows.values()]
        .filter(
          (row) =>
            row.idempotencyKey === key || (row.purchaseId === purchaseId && !ENDED.includes(row.state)),
        )
        .toReversed()
        .map((row) => ({ ...row, call: [row.call, ...row.refunds.map(({ call }) => call)] }));
    },
    'insert into "payments"': insertPayment,
    'insert into journal': begin,
    'from "stock"': ({ parameters: [skus] }) => skus.map((sku) => stock.get(sku)),
    'update "stock"': reserve,
    // Nobody closes the case of a gap here, so repeats are expected for good.
    "'isCovered'": () => (world.unknownGapEnd() ? [{}] : []),
    'from journal where about': ({ parameters: [subjects] }) => journal.waitingAbout(subjects),
  });

  async function append(_, [, keyCount, ...rest]) {
    const values = rest.slice(keyCount + 1);
    const entries = values.flatMap((id, at) => (at % 2 === 0 ? { id, entry: values[at + 1] } : []));
    hasDied = !world.isCalm() && random() < DIES_BEFORE_APPEND;
    if (!hasDied) journal.append(entries);
    return ['', 0];
  }

  const ctx = {
    settings,
    now: clock.now,
    db,
    // The request has waited for the database to catch up, so the journal's end shows nothing new.
    redis: { eval: async () => ['', []], call: append },
    systems: { acquirer },
    leftOver: new Map(),
    nudge() {},
    log: { info() {}, debug: ({ reason }) => world.fail(`web could not append: ${reason}`) },
  };

  async function accept(key, body) {
    const accepted = await product.acceptPayment(ctx, key, product.paymentRequest.parse(body));
    // As the route does.
    if (!product.OPEN.includes(accepted.payment.state))
      await product.ensureJournaled(ctx, 'payment', [accepted.payment.id]);
    return accepted;
  }

  return async (key, body) => {
    await journal.caughtUp();
    hasDied = false;
    const answer = await accept(key, body).catch((error) => {
      if (!(error instanceof product.Problem)) throw error;
      return { refusal: error };
    });
    return hasDied ? undefined : answer;
  };
}

/** Whether the purchase has another payment that the index `one_live_payment` counts. */
export function hasLiveRival(payments, { id, purchaseId }) {
  return [...payments.rows.values()].some(
    (other) => other.id !== id && other.purchaseId === purchaseId && isLive(other),
  );
}

export const isLive = ({ state }) => ![...ENDED, 'refunding'].includes(state);
