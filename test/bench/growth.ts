import { startPostgres } from '../../sandbox/stores/stores.ts';
import { prepareTemplate } from '../support/databases.ts';
import { startFleet } from '../support/fleet.ts';
import { changeDelivered, holdAlerts, refundOf } from '../support/growth.ts';
import { median, must, round, seconds } from './measure.ts';

/** Does one job beside little and beside much. The fleet is on a clock that jumps, so every time is work. */
export async function growth() {
  const postgres = await startPostgres();
  try {
    await prepareTemplate(postgres.url);
    for (const measure of [heldAlerts, partialRefunds, largeOrder]) {
      const fleets = [];
      async function start() {
        fleets.push(await startFleet({ postgresUrl: postgres.url, env: { SWEEP_INTERVAL: '' } }));
        return fleets.at(-1);
      }
      await measure(start).finally(() => Promise.all(fleets.map((fleet) => fleet.stop())));
    }
  } finally {
    await postgres.remove();
  }
}

async function medianMs(runs, work) {
  const taken = [];
  for (let run = 0; run < runs; run++) taken.push(1000 * (await seconds(work)));
  return round(median(taken), 1);
}

/** Two fleets take turns, so that warming up and other load fall on both. */
async function heldAlerts(start) {
  const fleets = [await start(), await start()];
  await holdAlerts(fleets[1], fleets[1].ctx.systems.alertChannels[0].name, 5000);
  const taken = [[], []];
  for (let code = 280_000_000; code < 280_000_100; code++) {
    const fleet = fleets[code % 2];
    fleet.erp.inserts.plan(String(code), { answer: { status: 422, body: 'Produto não cadastrado' } });
    const refuse = () =>
      fleet.pied.pay(String(code)).then(() => fleet.orderReaches(String(code), 'rejected'));
    taken[code % 2].push(1000 * (await seconds(refuse)));
  }
  const [{ held }] = await fleets[1].sql('select count(*)::int as held from outbox where sent_at is null');
  must(held === 5050, 'the alerts were held all the while');
  const [few, many] = taken.map((each) => round(median(each), 1));
  console.log(`A rejected order: ${few} ms beside a few held alerts, ${many} ms beside 5,000`);
}

async function partialRefunds(start) {
  const fleet = await start();
  for (const asked of [20, 100]) {
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    let made = 0;
    const took = await seconds(async () => {
      for (let index = 0; index < asked; index++) {
        if ((await refundOf(fleet, payment, `part-${index}`, 100)).status !== 202) continue;
        made++;
        await fleet.until(async () => (await fleet.payment(payment)).refundedCents === 100 * made);
      }
    });
    const events = fleet.shop.received.filter(({ json }) => json.data.id === payment.id);
    const megabytes = JSON.stringify(events.map(({ json }) => json)).length / 1e6;
    console.log(
      `${asked} partial refunds asked for, ${made} made: ${round(took, 1)} s, ${round(megabytes, 2)} MB of events`,
    );
  }
}

async function largeOrder(start) {
  const fleet = await start();
  for (const [code, items] of [
    ['281000001', 3],
    ['281000002', 5000],
  ]) {
    const { id } = await changeDelivered(fleet, code, items);
    await fleet.drain();
    const times = [];
    for (const page of ['/console', '/console/orders'])
      times.push(`${page} ${await medianMs(15, () => fleet.request('GET', page))} ms`);
    console.log(`With a changed order of ${items} items: ${times.join(', ')}`);
    await fleet.post(`/v1/cases/${id}/close`);
  }
}
