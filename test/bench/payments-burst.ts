import { LOST_ANSWER } from '../../sandbox/faults.ts';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { busiestSecond, countBy, inParallel } from '../support/load.ts';
import { must, round } from './measure.ts';

const BURST = 1000;
const types = ['web', 'payments', 'payments', 'payments', 'scheduler'];
const queryTimes = ({ cielo }) => cielo.calls.filter(({ kind }) => kind === 'query').map(({ at }) => at);
const until = (cluster, from, holds) => eventually(async () => holds(await cluster.count(from)), 600_000);

async function queriesUp(cluster) {
  cluster.cielo.queryFaults.always({ after: 200 });
  await inParallel(BURST, 16, (index) => cluster.pay(index % 2 ? 'lost-answer' : 'lost-request'));
  // Work waits for as long as more payments are open than a second's queries could serve.
  await until(
    cluster,
    "payments where state in ('pending', 'authorizing', 'ambiguous')",
    (open) => open <= 20,
  );
  const waited = queryTimes(cluster);
  await until(cluster, "payments where state = 'ambiguous'", (open) => open === 0);

  const rate = (1000 * waited.length) / (waited.at(-1) - waited[0]);
  const peak = busiestSecond(queryTimes(cluster));
  const [{ slowest }] = await cluster.sql(
    "select extract(epoch from max(at - accepted_at)) as slowest from history join payments on subject = payments.id::text where from_state = 'ambiguous' and to_state <> 'ambiguous'",
  );
  console.log(
    `Queries up: ${round(rate, 1)} a second while work waited, at most ${peak} in any second; the slowest payment took ${round(Number(slowest))} s.`,
  );
  must(peak <= 20 && rate >= 17, 'queries stay between 17 a second on average and 20 in any second');
  must(
    (await cluster.count("payments where settled_by = 'inquiry'")) === BURST,
    'every payment ends before its deadline',
  );
  must(
    (await cluster.count("payments where state = 'confirmed'")) === cluster.cielo.standing().length,
    'those that were charged are confirmed',
  );
}

async function queriesDown(cluster) {
  const { cielo } = cluster;
  cielo.saleFaults.always(LOST_ANSWER);
  cielo.queryFaults.always({ answer: { status: 503 } });
  await inParallel(BURST, 16, () => cluster.pay('approved'));
  await until(cluster, "payments where state = 'escalated'", (count) => count === BURST);
  const [{ latest }] = await cluster.sql(
    "select extract(epoch from max(at - resolve_by)) as latest from history join payments on subject = payments.id::text where from_state = 'ambiguous' and to_state = 'escalated'",
  );
  cielo.queryFaults.always();
  await until(cluster, "payments where state in ('refunded', 'cancelled')", (count) => count === BURST);
  await until(cluster, 'outbox where sent_at is null', (count) => count === 0);

  const alerts = countBy(cluster.alerts.received, ({ json }) => `${json.kind} ${json.status}`);
  console.log(
    `Queries down: ${await cluster.count("payments where state = 'refunded'")} refunded; escalated at most ${round(Number(latest), 1)} s after the deadline. Alerts:`,
    Object.fromEntries(alerts),
  );
  must(
    Number(latest) < 5 && alerts.get('payment-escalated open') <= 7,
    'each is escalated on time, under a handful of alerts',
  );
  must(
    cielo.standing().length === 0 && busiestSecond(queryTimes(cluster)) <= 20,
    'each is refunded once queries return, within the limit',
  );
}

export async function paymentsBurst() {
  const env = { PIED_API_TOKEN: '', CIELO_TIMEOUT: '5s', SWEEP_INTERVAL: '' };
  // Every sale is out before the first times out. After that, with no query answered, Vigia would slow the rest.
  const allAtOnce = { CIELO_TIMEOUT: '20s', CIELO_CONCURRENCY: '400' };
  await Promise.all([
    withCluster({ types, env: { ...env, PAYMENT_DEADLINE: '10m' } }, queriesUp),
    withCluster({ types, env: { ...env, ...allAtOnce, PAYMENT_DEADLINE: '2m' } }, queriesDown),
  ]);
}
