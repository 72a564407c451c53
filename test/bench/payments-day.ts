import { startCielo } from '../../sandbox/cielo/cielo.ts';
import { saleRequest } from '../../src/adapters/cielo/writes.ts';
import { deadlineIn, openHttp } from '../../src/calls/http.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { customerOf, wrongCharges } from '../support/ledgers.ts';
import { busiestSecond, inParallel, seededRandom } from '../support/load.ts';
import { must, round, seconds } from './measure.ts';

const PURCHASES = 48_000;
const random = seededRandom(48_000);
const lost = new Map();
while (lost.size < PURCHASES * 0.002)
  lost.set(Math.floor(random() * PURCHASES), lost.size % 2 ? 'lost-answer' : 'lost-request');

function judge(cielo, paidBy) {
  const counts = Object.entries(wrongCharges(cielo, paidBy)).map(([what, { length }]) => [what, length]);
  return { purchases: paidBy.size, ...Object.fromEntries(counts) };
}

/** A timeout means declined, and the customer pays again. */
async function oldBehaviour() {
  const [cielo, http, paidBy] = [await startCielo(), openHttp(), new Set()];
  const settings = { ...cielo, apiUrl: cielo.api.url };
  await inParallel(PURCHASES, 64, async (index) => {
    for (let attempt = 0; ; attempt++) {
      const charge = {
        requestId: `OLD${index}X${attempt}`,
        amountCents: 129_900,
        installments: 1,
        customerName: customerOf(index),
      };
      const card = { token: (attempt === 0 && lost.get(index)) || 'approved', brand: 'Visa' };
      if ((await http.call(saleRequest(settings, charge, card), deadlineIn(2000))).kind === 'answered')
        return paidBy.add(charge.requestId);
    }
  });
  await Promise.all([http.close(), cielo.stop()]);
  return judge(cielo, paidBy);
}

/** The same customers. One left waiting tries to pay again at once, and one who is declined pays again. */
async function vigia(cluster) {
  const waiting = new Map();
  cluster.shop.onReceive = ({ data }) => waiting.get(data.purchaseId)?.(data.state);
  await cluster.stock('KIT', PURCHASES);
  const took = await seconds(() =>
    inParallel(PURCHASES, 64, (index) => {
      const purchase = {
        purchaseId: `cart-${index}`,
        customer: { name: customerOf(index) },
        items: [{ sku: 'KIT', quantity: 1 }],
      };
      return new Promise((done, fail) => {
        const pay = (token) => cluster.submit(token, purchase).catch(fail);
        waiting.set(purchase.purchaseId, (state) => (state === 'confirmed' ? done() : pay('approved')));
        void pay(lost.get(index) ?? 'approved');
      });
    }),
  );
  await eventually(
    async () =>
      (await cluster.count("payments where state not in ('confirmed', 'declined', 'refunded')")) === 0,
  );
  const confirmed = await cluster.sql("select request_id from payments where state = 'confirmed'");
  const { payments } = await cluster.get('/v1/status');
  console.log(
    `Vigia took ${round(took)} s; ${payments.ambiguousLastDay} payments were ambiguous, and ${round(100 * payments.autoResolutionRate, 1)}% of them settled by inquiry.`,
  );
  must(payments.autoResolutionRate > 0.99, 'over 99% of ambiguous payments are settled by inquiry');
  const busiest = busiestSecond(
    cluster.cielo.calls.filter(({ kind }) => kind === 'query').map(({ at }) => at),
  );
  must(busiest <= 20, `queries stay within 20 a second (at most ${busiest})`);
  must((await cluster.stock('KIT')).onHand === 0, 'the stock adds up');
  return judge(cluster.cielo, new Set(confirmed.map((row) => row.request_id)));
}

export async function paymentsDay() {
  const results = {
    'timeout means declined': await oldBehaviour(),
    Vigia: await withCluster(
      {
        types: ['web', 'payments', 'payments', 'scheduler'],
        env: { PAYMENT_DEADLINE: '2m', SWEEP_INTERVAL: '5s' },
      },
      vigia,
    ),
  };
  console.table(results);
  const { purchases, ...wrongs } = results.Vigia;
  must(
    purchases === PURCHASES && Object.values(wrongs).every((count) => count === 0),
    "Vigia's record matches the acquirer's ledger",
  );
}
