import type { Queue } from 'bullmq';
import { Gauge, Registry } from 'prom-client';
import { groupOpenCases } from '../cases/queries.ts';
import { measureSilence } from '../orders/watchdog/silences.ts';
import { countPayments } from '../payments/queries.ts';
import type { Context } from '../platform/context.ts';
import { msBetween, SECOND, within } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { lastMonth, provenPeriod } from '../proof/period.ts';
import { readProof, VERDICTS } from '../proof/proof.ts';
import { nextOfEachWork } from '../work/due.ts';
import type { LiveProcess } from '../work/processes.ts';
import { neededRoles } from './fleet/signs.ts';
import { checkStores } from './fleet/stores.ts';
import { readStatus } from './status.ts';

type Sample = [labels: Record<string, string>, value: number | null | undefined];

/** A gauge with no value yet is left out. */
type Metric = [name: string, help: string, samples: Sample[]];

// Well inside the ten seconds that Prometheus waits.
const PATIENCE = 5 * SECOND;

const one = (value: Sample[1]): Sample[] => [[{}, value]];
const by = (label: string, values: Record<string, number>): Sample[] =>
  Object.entries(values).map(([name, value]) => [{ [label]: name }, value]);
const epoch = (time: Date | null): Sample[] => one(time && time.getTime() / SECOND);

/** Everything is read from the stores, so any web process answers for the whole fleet, and with either store down. */
export async function renderMetrics(ctx: Runtime): Promise<{ type: string; text: string }> {
  const stores = checkStores(ctx);
  const reads = await Promise.allSettled(
    [fromPostgres(ctx), fromRedis(ctx)].map((read) => within(PATIENCE, read)),
  );
  for (const read of reads)
    if (read.status === 'rejected') ctx.log.warn({ err: read.reason }, 'left some metrics out');
  const up = {
    postgres: Number(reads[0]?.status === 'fulfilled'),
    redis: Number(reads[1]?.status === 'fulfilled'),
  };
  const metrics: Metric[] = [
    ['store_up', 'Whether a store answered', by('store', up)],
    [
      'store_writable',
      'Whether a store takes writes',
      Object.entries(await stores).map(([store, { writable }]): Sample => [{ store }, Number(writable)]),
    ],
    ...reads.flatMap((read) => (read.status === 'fulfilled' ? read.value : [])),
  ];

  const registry = new Registry();
  for (const [name, help, samples] of metrics) {
    const known = samples.filter((sample): sample is [Sample[0], number] => typeof sample[1] === 'number');
    if (!known[0]) continue;
    const gauge = new Gauge({
      name: `vigia_${name}`,
      help,
      labelNames: Object.keys(known[0][0]),
      registers: [registry],
    });
    for (const [labels, value] of known) gauge.set(labels, value);
  }
  return { type: registry.contentType, text: await registry.metrics() };
}

async function fromPostgres(ctx: Runtime): Promise<Metric[]> {
  const { payments, ...status } = await readStatus(ctx);
  const silence = await measureSilence(ctx);
  const groups = await groupOpenCases(ctx, 1);
  const cases = ctx.features.cases.map(
    (kind): Sample => [{ kind: kind.name }, groups.find((group) => group.kind === kind)?.count ?? 0],
  );
  const troubles = ctx.features.monitors.map(
    ({ kind: { name } }): Sample => [
      { kind: name },
      status.troubles.filter(({ kind }) => kind === name).length,
    ],
  );
  // A chore that has never run is due since 1970, which is no lateness.
  const lateness = (await nextOfEachWork(ctx)).map(
    ({ work, next }): Sample => [
      { work: work.kind },
      next?.dueAt.getTime() ? msBetween(next.dueAt, ctx.now()) / SECOND : 0,
    ],
  );
  const perProcess = (value: (process: LiveProcess) => Sample[1]): Sample[] =>
    status.processes.map((process) => [
      { process: process.id, host: process.host, roles: process.roles.join(), release: process.release },
      value(process),
    ]);
  const roles = ['web', ...neededRoles(ctx.settings)].map(
    (role): Sample => [{ role }, status.processes.filter((process) => process.roles.includes(role)).length],
  );
  return [
    ['role_processes', 'Live processes of each role that this installation needs', roles],
    [
      'process_seen_timestamp_seconds',
      'When a live process last reported',
      perProcess(({ seenAt }) => seenAt.getTime() / SECOND),
    ],
    [
      'process_redis_writable',
      'Whether it can write to Redis',
      perProcess(({ redisProblem }) => Number(!redisProblem)),
    ],
    [
      'process_clock_skew_seconds',
      "How far its clock is ahead of Postgres's",
      perProcess(({ clockSkewMs }) => clockSkewMs / SECOND),
    ],
    [
      'process_log_dropped_lines',
      'Log lines that it dropped',
      perProcess(({ droppedLogLines }) => droppedLogLines),
    ],
    ['webhook_silence_seconds', 'Since the last webhook, or the first start', one(silence.elapsed / SECOND)],
    ['webhook_ruler_used_ratio', 'How much of a ruler the silence has used', by('ruler', silence.used)],
    ['last_poll_timestamp_seconds', 'When the last complete poll began', epoch(status.lastPollAt)],
    ['last_watchdog_timestamp_seconds', 'When the watchdog last ran', epoch(status.lastWatchdogAt)],
    ['inbox_events', 'Events that are not done', by('state', status.inbox)],
    ['orders', 'Orders by state', by('state', status.orders)],
    ['dispatch_held', 'Whether an operator is holding dispatch', one(Number(status.dispatch === 'held'))],
    ['cases_open', 'Open cases by kind', cases],
    ['troubles', 'What each monitor has reported and still sees', troubles],
    ['work_lateness_seconds', 'How long the next piece of each kind of work has been due', lateness],
    ['payments', 'Payments by state', by('state', await countPayments(ctx.db))],
    ['payments_ambiguous_open', 'Ambiguous or escalated payments', one(payments.ambiguousOpen)],
    [
      'payments_oldest_ambiguous_seconds',
      'How long the oldest of them has been unknown',
      one(payments.oldestAmbiguousSeconds),
    ],
    [
      'payments_ambiguous_last_day',
      'Payments that turned ambiguous in 24 hours',
      one(payments.ambiguousLastDay),
    ],
    [
      'payments_auto_resolution_ratio',
      'The share settled by inquiry, over 30 days',
      one(payments.autoResolutionRate),
    ],
    ['payments_duplicates', 'Duplicate charges found in 30 days', one(payments.duplicates)],
    [
      'proof_verdict',
      'Is 1 for the verdict that a wing has, for yesterday and for last month',
      await verdictsOfProofs(ctx),
    ],
    ['statement_divergences', 'Divergences found in 30 days', one(payments.divergences)],
  ];
}

async function verdictsOfProofs(ctx: Runtime): Promise<Sample[]> {
  const moment = { settings: ctx.settings, now: ctx.now() };
  const periods = { yesterday: provenPeriod(moment, {}), 'last-month': lastMonth(moment) };
  const samples: Sample[] = [];
  for (const [period, days] of Object.entries(periods)) {
    const proof = await readProof(ctx, days, { asStored: true });
    for (const wing of ['orders', 'payments'] as const)
      samples.push(
        ...VERDICTS.map(
          (verdict): Sample => [
            { wing, period, verdict },
            proof[wing] && Number(proof[wing].verdict === verdict),
          ],
        ),
      );
  }
  return samples;
}

async function fromRedis({ queues }: Context): Promise<Metric[]> {
  const read = await Promise.all(
    (Object.entries(queues) as [string, Queue][]).map(async ([name, queue]) => ({
      name,
      counts: await queue.getJobCounts('waiting', 'prioritized', 'active', 'delayed', 'failed'),
      next: await queue.getJobs(['waiting', 'prioritized'], 0, 0, true),
    })),
  );
  const depths = read.flatMap(({ name, counts }) =>
    by('state', counts).map(([labels, value]): Sample => [{ queue: name, ...labels }, value]),
  );
  const ages = read.map(
    ({ name, next }): Sample => [
      { queue: name },
      Math.max(
        0,
        ...next
          .filter(Boolean)
          .map(({ timestamp, opts }) => (Date.now() - timestamp - (opts.delay ?? 0)) / SECOND),
      ),
    ],
  );
  return [
    ['queue_jobs', 'Jobs by queue and state', depths],
    ['queue_oldest_waiting_seconds', 'How long the next job has been due', ages],
  ];
}
