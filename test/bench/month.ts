import { startPostgres } from '../../sandbox/stores/stores.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { saoPaulo } from '../support/clock.ts';
import { prepareTemplate } from '../support/databases.ts';
import { startFleet } from '../support/fleet.ts';
import { openOffice, READINGS } from '../support/office.ts';
import { replay } from '../support/replay.ts';
import { must, round, target } from './measure.ts';

// September 2026. Monday the 7th is a holiday.
const WORKING_DAYS = [1, 2, 3, 4, 8, 9, 10, 11, 14, 15, 16, 17, 18, 21, 22, 23, 24, 25, 28, 29, 30];

const OUTAGES = [
  { from: '2026-09-02T14:10:00', to: '2026-09-02T16:00:00' },
  {
    from: '2026-09-02T19:00:00',
    to: '2026-09-03T08:10:00',
    payments: ['02T19:41:10', '02T21:02:20', '02T23:58:30', '03T00:04:40', '03T03:16:50'],
  },
  // The weekend and the holiday.
  {
    from: '2026-09-04T18:30:00',
    to: '2026-09-08T08:10:00',
    payments: ['07T10:21:10', '07T14:02:20', '07T22:13:30'],
  },
  { from: '2026-09-10T09:30:00', to: '2026-09-10T11:30:00', onlyOrders: true },
  { from: '2026-09-12T06:00:00', to: '2026-09-14T08:10:00', payments: ['12T11:04:10', '13T16:31:20'] },
  { from: '2026-09-18T07:59:26', to: '2026-09-18T10:43:44' },
  { from: '2026-09-24T15:00:00', to: '2026-09-25T09:00:00' },
];

const CASES = [
  ...READINGS.map((readings) => ({ readings, name: Object.values(readings).join(', ') })),
  { name: 'a call takes 1 s', callMs: 1000, isDegraded: true },
  { name: 'the date filter is ignored', readings: { dateFilter: 'ignored' }, isDegraded: true },
];

const inSeptember = (time) => saoPaulo(`2026-09-${time}`);

/** From the outage's first payment. It is negative if the silence before that raised the alert. */
function toAlertOffHours(fleet, { from, payments }) {
  const alert = fleet
    .told()
    .find(({ kind, status, at }) => kind === 'webhook-silence' && status === 'open' && at > saoPaulo(from));
  return (alert?.at ?? Infinity) - inSeptember(payments[0]);
}

async function playMonth(postgresUrl, { readings, callMs }, seed) {
  const days = WORKING_DAYS.slice(0, Math.ceil(WORKING_DAYS.length * Number(process.env.BENCH_SCALE ?? 1)));
  const dates = days.map((day) => `2026-09-${String(day).padStart(2, '0')}`);
  const env = { BUSINESS_HOLIDAYS: 'BR', PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-01' };
  const fleet = await replay((options) => startFleet({ postgresUrl, ...options }), '2026-09-01T07:00:00', {
    env,
    readings,
    callMs,
  });
  try {
    const outages = OUTAGES.filter(({ to }) => to.slice(0, 10) <= dates.at(-1));
    const office = openOffice(fleet, { seed, outages });
    // Outside business hours nothing changes in PIED but these payments.
    const payments = outages.flatMap((outage) => outage.payments ?? []);
    for (const [index, time] of payments.entries())
      fleet.at(inSeptember(time).getTime(), () => office.pay(String(260_300_000 + index)));
    for (const date of dates) await office.work(date);
    await fleet.advanceTo(`${dates.at(-1)}T23:00`);
    const [{ count }] = await fleet.sql('select count(*) from polls');
    const report = office.report();
    const measured = report.outages.map((outage, index) => ({
      ...outage,
      ...outages[index],
      ...(outages[index].payments && { toAlert: toAlertOffHours(fleet, outages[index]) }),
    }));
    return { ...report, outages: measured, polls: Number(count) };
  } finally {
    await fleet.stop();
  }
}

const inMinutes = (outages, field) => outages.map((outage) => round(outage[field] / MINUTE, 1)).join(', ');

function judge({ isDegraded }, { outages, otherAlerts, ...report }) {
  console.log(`${report.webhooks} webhooks, ${report.paid} paid orders, ${report.polls} polls`);
  must(report.notOnceInErp === 0, 'each paid order is in the ERP once');
  must(report.refusals === 0, 'PIED refused no call');
  must(
    report.busiestHour <= 30 * SECOND,
    `the busiest hour is inside the budget: ${report.busiestHour / SECOND} s`,
  );
  must(
    outages.every(({ alerts }) => alerts > 0),
    `each outage has its alert: ${outages.map(({ alerts }) => alerts).join(', ')}`,
  );
  must(
    otherAlerts.every((kind) => isDegraded && kind !== 'webhook-silence'),
    `no false alert. Others: ${[...new Set(otherAlerts)].join(', ') || 'none'}`,
  );
  const byDay = outages.filter(({ payments }) => !payments);
  const offHours = outages.filter(({ payments }) => payments);
  const total = byDay.filter(({ onlyOrders }) => !onlyOrders);
  const aim = isDegraded ? (_, what) => console.log(`       ${what}`) : target;
  aim(
    total.every(({ toAlert }) => toAlert <= 10 * MINUTE),
    `minutes from the last webhook to the alert: ${inMinutes(byDay, 'toAlert')}`,
  );
  aim(
    total.every(({ toErp }) => toErp <= 4 * MINUTE),
    `the most minutes from payment to ERP: ${inMinutes(byDay, 'toErp')}`,
  );
  aim(
    offHours.every(({ toAlert }) => toAlert > 0 && toAlert <= 10 * MINUTE),
    `outside business hours, minutes from the first payment to the alert: ${inMinutes(offHours, 'toAlert')}`,
  );
  aim(
    offHours.every(({ toErp }) => toErp <= 10 * MINUTE),
    `outside business hours, the most minutes from payment to ERP: ${inMinutes(offHours, 'toErp')}`,
  );
  aim(
    report.longestFetch < 5 * SECOND,
    `the longest from a paid webhook to the ERP: ${round(report.longestFetch / SECOND, 1)} s`,
  );
}

/** A month at 500 webhooks a working day, with seven outages, on a clock that the replay moves. */
export async function month() {
  const postgres = await startPostgres();
  try {
    await prepareTemplate(postgres.url);
    for (const [index, reading] of CASES.entries()) {
      if (process.env.BENCH_CASES && !process.env.BENCH_CASES.split(',').includes(String(index + 1)))
        continue;
      console.log(`\n${index + 1}. ${reading.name}`);
      judge(reading, await playMonth(postgres.url, reading, index + 1));
    }
  } finally {
    await postgres.remove();
  }
}
