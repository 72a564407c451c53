import { answering } from './sql.ts';

// Stands for what lies under `web`, so that payments enter through the product's own accept.ts. Each statement that
// it sends is answered from the rows in memory.

const ENDED = ['declined', 'cancelled', 'refunded'];

// Far more often than a worker, since a request has only this one step.
const DIES_BEFORE_APPEND = 0.02;

/** Gives the function that posts a payment. That one gives `{payment, isNew}`, `{refusal}`, or nothing if `web` died. */
export function createWeb(world, payments, acquirer) {
  const { product, settings, clock, random, journal, stock } = world;
  // No request comes between another's two statements.
  let hasDied = false;

  function earlierThan(key, purchaseId) {
    return [...payments.rows.values()].filter(
      (row) => row.idempotencyKey === key || (row.purchaseId === purchaseId && !ENDED.includes(row.state)),
    );
  }

  function readCircumstances({ parameters: [key, , purchaseId, skus] }) {
    // Nobody closes the case of a gap here, so repeats are expected for good.
    const gapEnd = world.unknownGapEnd();
    const hasEarlier = earlierThan(key, purchaseId).length > 0;
    return [
      { hasEarlier, stock: skus.map((sku) => stock.get(sku)), expectsRepeats: gapEnd !== null, gapEnd },
    ];
  }

  /** The new payment's entry has all of it but its card and its customer. */
  function add({ parameters }) {
    const recordWith = (field) =>
      JSON.parse(
        parameters.find((value) => String(value).startsWith('[{') && value.includes(`"${field}":`)),
      )[0];
    const [columns, stored] = [recordWith('content_hash'), recordWith('about')];
    const { number, image } = product.decode(stored.entry).data;
    const row = {
      ...product.blankPayment(image),
      ...image,
      call: { ...product.noCall('sale', image.id), ...image.call },
      captureCall: product.noCall('capture', image.id),
      card: columns.card,
      contentHash: columns.content_hash,
      customerName: columns.customer_name,
      revision: 1,
      journalNumber: number,
    };
    for (const { sku, quantity } of row.reserved ?? [])
      stock.set(sku, { ...stock.get(sku), reserved: stock.get(sku).reserved + quantity });
    journal.commit(stored);
    payments.put(row);
    payments.planJobs(row);
    world.onPayment(undefined, row);
    return [{ allowed: true, keys: [row.id] }];
  }

  const db = answering({
    has_earlier: readCircumstances,
    'with allowed': add,
    'idempotency_key =': ({ parameters }) =>
      earlierThan(parameters.at(-3), parameters.at(-1))
        .toReversed()
        .map((row) => ({ ...row, call: product.callsOfPayment(row) })),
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
    wakeups: { send() {} },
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
