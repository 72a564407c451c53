import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { countedMs } from '../../src/platform/calendar.ts';
import { HOUR, MINUTE, SECOND } from '../../src/platform/time.ts';
import { saoPaulo } from './clock.ts';
import { seededRandom } from './load.ts';

// A distributor's working days, for a replay, and what Vigia made of them.

const WEBHOOKS_A_DAY = 500;
const LONGEST_LUNCH = 37 * MINUTE;
const LONGEST_DELIVERY = 20 * SECOND;

// People work on this many of the newest orders. With 60 new ones a day, two days touch about 200.
const IN_HAND = 75;

/** Between them, these have each reading of PIED's unknowns under which its filters work. */
export const READINGS = [
  { envelope: 'v1', sort: 'newest-first', dateFilter: 'inclusive', filterZone: 'utc', times: 'zoned' },
  { envelope: 'v2', sort: 'oldest-first', dateFilter: 'exclusive', filterZone: 'brazil', times: 'zoned' },
  {
    envelope: 'v2',
    sort: 'last-changed-first',
    dateFilter: 'inclusive',
    filterZone: 'brazil',
    times: 'no-zone',
  },
  {
    envelope: 'v1',
    sort: 'last-changed-last',
    dateFilter: 'exclusive',
    filterZone: 'utc',
    times: 'no-last-update',
  },
];

/** An outage is `{from, to}`, with `onlyOrders` if the webhooks about budgets still come. */
export function openOffice(fleet, { seed = 1, outages = [] } = {}) {
  const { pied, now } = fleet;
  const { calendar } = fleet.ctx.settings;
  const random = seededRandom(seed);
  const spans = outages.map((outage) => ({
    ...outage,
    from: saoPaulo(outage.from),
    to: saoPaulo(outage.to),
  }));
  const payments = new Map();
  const heard = [];
  let lastCode = 260_200_000;

  function send(event, data) {
    fleet.at(now().getTime() + random() * LONGEST_DELIVERY, async () => {
      const isOrder = event.startsWith('order');
      const isLost = spans.some(
        ({ from, to, onlyOrders }) => from < now() && now() < to && (isOrder || !onlyOrders),
      );
      const payment = isOrder && payments.get(data.code);
      if (isLost) return;
      if (payment && data.payment.status === PAID.payment.status) payment.toldAt ??= now();
      heard.push({ at: now(), isOrder });
      await pied.webhook.send(event, data);
    });
  }

  function save(code, fields) {
    send(pied.orders.has(code) ? 'order.updated' : 'order.created', thin(pied.put(code, fields)));
  }

  function pay(code) {
    payments.set(code, { paidAt: now() });
    save(code, PAID);
  }

  /** Two in five webhooks are about budgets. Of the rest, a fifth are new orders, and 15% are payments. */
  function doSomething({ createsOrders }) {
    if (random() < 0.4) return send('budget.updated', { name: 'Orçamento' });
    const inHand = [...pied.orders.keys()].slice(-IN_HAND);
    const kind = random();
    if (inHand.length === 0 || (createsOrders && kind < 0.2)) return save(String(++lastCode));
    const unpaid = inHand.filter((code) => pied.orders.get(code).payment.status !== PAID.payment.status);
    const pick = (codes) => codes[Math.floor(random() * codes.length)];
    if (kind > 0.85 && unpaid.length > 0) return pay(pick(unpaid));
    const code = pick(inHand);
    save(code, { stockStatus: pied.orders.get(code).stockStatus === 'Reservado' ? 'Separado' : 'Reservado' });
  }

  /** Plays one day from 08:00 to 18:00, or until a time, with a lunch in which nothing happens. */
  async function work(date, { until = '18:00', createsOrders = true } = {}) {
    const [opens, lunch] = [saoPaulo(`${date}T08:00`).getTime(), random() * LONGEST_LUNCH];
    const offsets = Array.from({ length: WEBHOOKS_A_DAY }, () => random() * (10 * HOUR - lunch));
    for (const offset of offsets.sort((a, b) => a - b)) {
      const time = opens + offset + (offset > 4 * HOUR ? lunch : 0);
      if (time > saoPaulo(`${date}T${until}`)) break;
      await fleet.advanceTo(time);
      doSomething({ createsOrders });
    }
    await fleet.advanceTo(`${date}T${until}`);
  }

  function report() {
    const alerts = fleet.told().filter(({ status }) => status === 'open');
    const during = ({ from, to }) =>
      alerts.filter(
        ({ kind, at }) => kind === 'webhook-silence' && at > from && at < to.getTime() + 5 * MINUTE,
      );
    // A digest comes every morning. The only trouble that it may name is an outage that has lasted the night.
    const isTrueDigest = ({ kind, at, text }) =>
      kind === 'digest' &&
      !text.includes('DISAGREE') &&
      (text.includes('No case is open') || spans.some(({ from, to }) => from < at && at < to));
    const lastHeardBefore = ({ from, onlyOrders }) =>
      heard.findLast(({ at, isOrder }) => at <= from && (isOrder || !onlyOrders))?.at ?? from;
    const arrivals = [...payments].map(([code, payment]) => ({
      ...payment,
      entries: fleet.erp.entriesOf(code),
    }));
    const longest = (some, since) =>
      Math.max(0, ...some.map((payment) => (payment.entries[0]?.at ?? Infinity) - payment[since]));
    const paidDuring = ({ from, to }) =>
      arrivals.filter(({ paidAt }) => paidAt > from - LONGEST_DELIVERY && paidAt < to);
    return {
      webhooks: heard.length,
      paid: arrivals.length,
      notOnceInErp: arrivals.filter(({ entries }) => entries.length !== 1).length,
      outages: spans.map((span) => ({
        alerts: during(span).length,
        toAlert: during(span)[0]
          ? countedMs(calendar, 'business', { from: lastHeardBefore(span), to: during(span)[0].at })
          : Infinity,
        paid: paidDuring(span).length,
        toErp: longest(paidDuring(span), 'paidAt'),
      })),
      otherAlerts: alerts
        .filter((alert) => !isTrueDigest(alert) && !spans.some((span) => during(span).includes(alert)))
        .map(({ kind }) => kind),
      /** From a paid order's webhook to the ERP, which is mostly the wait for its fetch. */
      longestFetch: longest(
        arrivals.filter(({ toldAt }) => toldAt),
        'toldAt',
      ),
      refusals: pied.meter.refusals,
      busiestHour: mostInAnHour(pied.calls) * pied.meter.costMs,
    };
  }

  return { work, pay, report };
}

function mostInAnHour(calls) {
  let [first, most] = [0, 0];
  for (const [index, { at }] of calls.entries()) {
    while (calls[first].at <= at - HOUR) first++;
    most = Math.max(most, index - first + 1);
  }
  return most;
}
