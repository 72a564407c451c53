import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { wire } from '../../cli/wiring.ts';
import { backUp } from '../../sandbox/stores/stores.ts';
import { newRequestId } from '../../src/calls/request-id.ts';
import { idsOf } from '../../src/payments/accept.ts';
import { blankPayment, putBackPayment } from '../../src/payments/image.ts';
import { shopEventsOf } from '../../src/payments/shop-events.ts';
import { decode, encode } from '../../src/platform/journal/entry.ts';
import { KEYS } from '../../src/platform/journal/keys.ts';
import { append, pagesAfter } from '../../src/platform/journal/stream.ts';
import { createLog } from '../../src/platform/log.ts';
import { connectRedis } from '../../src/platform/redis.ts';
import { DAY, MINUTE } from '../../src/platform/time.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { coversCopy, journalMemory } from '../support/journal.ts';
import { inParallel } from '../support/load.ts';
import { median, must, peakMemory, percentile, round, seconds, target } from './measure.ts';

const [PAYMENTS, ORDERS] = [48_000, 100];

// These are really paid. The others are copies of their entries, with new ids and times. A block of the journal
// holds fewer payments than this, so none has two copies of one.
const PAID = 300;

const SKUS = Array.from({ length: 200 }, () => `SKU-${randomInt(100_000, 1_000_000)}`);
const ON_HAND = 1_000_000;

async function trade(cluster) {
  await inParallel(ORDERS, 4, (index) => cluster.pied.pay(String(260_000_000 + index)));
  await inParallel(PAID, 8, () => {
    const first = randomInt(SKUS.length - 1);
    const skus = [SKUS[first], SKUS[randomInt(first + 1, SKUS.length)]];
    return cluster.pay('approved', {
      amountCents: randomInt(5000, 2_000_000),
      installments: randomInt(1, 11),
      items: skus.map((sku) => ({ sku, quantity: 1 })),
    });
  });
  await cluster.countReaches('orders', 'delivered', ORDERS);
  await eventually(async () => (await cluster.count("journal where about like 'told %'")) === PAID);
  await eventually(async () => (await cluster.count('journal where entry is not null')) === 0);
}

/** Each payment's entries, but for the one that says that the shop took its event. */
async function readTemplates(stores) {
  const byPayment = new Map();
  for await (const { entries } of pagesAfter(stores, '0-0')) {
    for (const entry of entries.filter(({ id }) => id).map((placed) => decode(placed.entry)))
      if (entry.kind === 'payment')
        byPayment.set(entry.subject, [...(byPayment.get(entry.subject) ?? []), entry]);
  }
  return [...byPayment.values()];
}

function copyOf(template, time, settings) {
  const { id, idempotencyKey, purchaseId, requestId, call, sales } = template.at(-1).data.image;
  const fresh = { key: randomUUID(), purchaseId: `cart-${randomUUID()}` };
  const ids = idsOf(fresh.key, fresh.purchaseId);
  const swaps = [
    [id, ids.id],
    [requestId, ids.requestId],
    [idempotencyKey, fresh.key],
    [purchaseId, fresh.purchaseId],
    [call.id, newRequestId()],
    [sales[0].id, randomUUID()],
    [sales[0].tid, `1020304050${randomBytes(5).toString('hex').toUpperCase()}`],
  ];
  const shift = time - template[0].at;
  const entries = template.map((entry) =>
    decode(
      swaps
        .reduce((text, [from, to]) => text.replaceAll(from, to), encode(entry).entry)
        .replace(/(?<="(?:nsu|authorizationCode)":")\w+/g, () => randomInt(100_000, 1_000_000))
        .replace(/(?<="\$":)\d+/g, (ms) => Number(ms) + shift),
    ),
  );
  const { at, data } = entries.at(-1);
  const before = blankPayment(data.image);
  const after = { ...putBackPayment(before, data.image), steps: data.steps, journalNumber: data.number };
  const [{ payload }] = shopEventsOf({ before, after }, { settings, now: at });
  const told = {
    kind: 'told',
    subject: ids.id,
    at: new Date(at.getTime() + randomInt(500)),
    data: payload.id,
  };
  return [...entries, told].map(encode);
}

async function addCopies(stores) {
  const [templates, began] = [await readTemplates(stores), Date.now() - DAY];
  for (let index = 0; index < PAYMENTS - PAID; index++) {
    const time = began + Math.floor(((index + Math.random()) * DAY) / PAYMENTS);
    await append(stores, copyOf(templates[index % PAID], time, stores.settings));
    // As in a real day, a block is packed before more is added.
    while (await stores.redis.exists(KEYS.packing)) await sleep(1);
  }
}

/** Ten webhooks and one read by the shop each second, until `isDone`. Gives the webhooks' times in ms, and each status. */
async function callMeanwhile(cluster, paymentId, isDone) {
  const times = [];
  const webhooks = [];
  const reads = [];
  async function sendWebhook(index) {
    const sentAt = performance.now();
    const { status } = await cluster.webhook({ event: 'budget.updated', data: { index } });
    times.push(performance.now() - sentAt);
    return status;
  }
  const giveUpAt = Date.now() + 15 * MINUTE;
  for (let index = 0; !(index % 5 === 0 && (await isDone())) && Date.now() < giveUpAt; index++) {
    webhooks.push(sendWebhook(index));
    if (index % 10 === 0)
      reads.push(cluster.asShop('GET', `/v1/payments/${paymentId}`).then(({ status }) => status));
    await sleep(100);
  }
  return { webhooks: await Promise.all(webhooks), reads: await Promise.all(reads), times };
}

async function run(cluster, stores) {
  const { count, cielo, erp, shop } = cluster;
  await inParallel(SKUS.length, 8, (index) => cluster.stock(SKUS[index], ON_HAND));
  await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt) && coversCopy(cluster));
  const restore = await backUp(cluster.env.DATABASE_URL);
  await trade(cluster);
  const [{ id }] = await cluster.sql('select id from payments limit 1');
  await Promise.all([...cluster.processes].map(({ kill }) => kill()));
  await addCopies(stores);
  const megabytes = (await journalMemory(stores.redis)) / 1e6;
  await restore();

  // Web starts first, so that the process which replays is also the one that answers the webhooks.
  let called;
  const took = await seconds(async () => {
    await cluster.start('web');
    const calling = callMeanwhile(cluster, id, async () => (await count('rewinds')) > 0);
    [called] = await Promise.all([calling, cluster.start('worker')]);
  });
  const { webhooks, reads, times } = called;
  const memory = peakMemory(cluster.ofType('web').pid);
  await eventually(async () => (await cluster.openCases()).length === 0, 2 * MINUTE);

  target(
    megabytes < 25,
    `a day of ${PAYMENTS} payments and ${ORDERS} orders takes under 25 MB: ${round(megabytes, 1)} MB`,
  );
  target(took < 300, `it is put back within 5 minutes of web's start: ${round(took)} s`);
  console.log(`Web, which put it back, held at most ${memory} MB.`);
  console.log(
    `${times.length} webhooks meanwhile: median ${round(median(times))} ms, 99th percentile ${round(percentile(times, 0.99))} ms, slowest ${round(Math.max(...times))} ms.`,
  );
  must(
    webhooks.every((status) => status === 200),
    'every webhook gets 200',
  );
  must(
    reads.every((status) => status === 503 || status === 200),
    'the shop is never answered from the copy',
  );
  must(
    (await count("payments where state = 'confirmed'")) === PAYMENTS &&
      (await count("orders where state = 'delivered'")) === ORDERS,
    'every payment and order is back, and the case has closed',
  );
  const [{ sold }] = await cluster.sql(`select sum(${ON_HAND} - on_hand - reserved)::int as sold from stock`);
  must(sold === 2 * PAYMENTS && (await count('stock where reserved > 0')) === 0, 'the stock adds up');
  must(
    cielo.calls.length === PAID &&
      erp.ledger.length === ORDERS &&
      shop.received.length === PAID &&
      (await count("outbox where channel = 'shop'")) === 0,
    'nothing is sent again, to the acquirer, the ERP or the shop',
  );
}

/** A restore that loses a whole day, with Redis intact. */
export function replay() {
  const env = { SWEEP_INTERVAL: '', PAYMENT_DEADLINE: '10m', CIELO_TIMEOUT: '20s' };
  return withCluster({ types: ['web', 'worker'], env }, async (cluster) => {
    const [{ settings }, log] = [await wire(cluster.env), createLog('warn')];
    const redis = await connectRedis(settings.redis, log);
    await run(cluster, { redis, settings, log }).finally(() => redis.disconnect());
  });
}
