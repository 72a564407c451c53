import type { Job, Queue } from 'bullmq';
import { sql } from 'kysely';
import { z } from 'zod';
import { QUEUE_NAMES, type QueueName } from '../../queues/names.ts';
import type { Context } from '../platform/context.ts';
import { identifier } from '../platform/http/route.ts';
import { MINUTE } from '../platform/time.ts';

// Bull Board's Failed lists hold what is stuck now, once each. A new failure replaces the one before it,
// and the sweep removes those whose row has moved on. A spooled webhook's job is never touched.

type Tidied = Exclude<QueueName, 'spool'>;

// Longer than the usual wait between two tries. Past it, the sweep finds the earlier job.
const REMEMBERED_FOR = 15 * MINUTE;

/** For a job that has just failed. A batch of events is left to the sweep, since few of them are kept. */
export async function replaceFailure(ctx: Context, name: QueueName, job: Job): Promise<void> {
  if (name === 'spool' || name === 'normalize' || name === 'upsert') return;
  const key = `vigia:failed:${name}:${subjectOf(job)}`;
  const replies = await ctx.redis
    .multi()
    .get(key)
    .set(key, job.id as string, 'PX', REMEMBERED_FOR)
    .exec();
  const earlier = replies?.[0]?.[1];
  if (typeof earlier === 'string' && earlier !== job.id) await ctx.queues[name].remove(earlier);
}

export async function tidyFailedJobs(ctx: Context): Promise<void> {
  for (const name of QUEUE_NAMES.filter((each) => each !== 'spool')) {
    const queue = ctx.queues[name] as Queue;
    const failed = await queue.getFailed();
    if (failed.length === 0) continue;
    // The list has the newest first.
    const newest = new Map(failed.toReversed().map((job) => [subjectOf(job), job]));
    const stuck = await stillStuck(ctx, name, [...newest.values()]);
    await Promise.all(failed.filter((job) => !stuck.has(job.id)).map(({ id }) => queue.remove(id as string)));
  }
}

function subjectOf({ data }: Job): string {
  return JSON.stringify(data);
}

// Bull Board can add a job with any data. One that names no row stands for nothing.
const SUBJECT = z
  .object({
    code: identifier(500),
    id: z.guid(),
    saleId: identifier(500),
    noticeOf: identifier(500),
    forgottenId: z.guid(),
    channel: identifier(500),
    pollId: z.int(),
    eventIds: z.array(z.guid()),
    largeEventIds: z.array(z.guid()),
    readings: z.array(z.object({ eventId: z.guid() })),
  })
  .partial()
  .transform(({ eventIds = [], largeEventIds = [], readings = [], ...keys }) => ({
    ...keys,
    eventIds: [...eventIds, ...largeEventIds, ...readings.map(({ eventId }) => eventId)],
  }));

const order = sql`select from orders where code = job.data ->> 'code'`;
const payment = sql`select from payments where id = (job.data ->> 'id')::uuid`;
const anyEventPending = sql`exists (
  select from inbox where state = 'pending' and id = any(array(select json_array_elements_text(job.data -> 'eventIds')::uuid)))`;

/** When a failed `job` still stands for something. Work that was due before it failed, and still is, always does. */
const IS_STUCK = {
  normalize: anyEventPending,
  upsert: anyEventPending,
  dispatch: sql`exists (${order} and (state = 'rejected' or state = 'queued' and (attempts > 0 or due_at <= job.at)))`,
  'erp-inquire': sql`exists (${order} and (state = 'escalated'
    or least(case when state <> 'queued' then due_at end, read_back_due_at, doubt_due_at) <= job.at))`,
  pied: sql`
    exists (${order} and state not in ('delivered', 'dismissed') and (fetch_attempts > 0 or fetch_at <= job.at))
    or exists (select from polls where id = (job.data ->> 'pollId')::bigint and finished_at is null
      and (failures > 0 or due_at <= job.at))`,
  authorize: sql`exists (${payment} and state = 'pending')`,
  'cielo-inquire': sql`
    exists (${payment} and due_at is not null and (due_at <= job.at or 'query-failed' = (
      select cause from history where entity = 'payment' and subject = payments.id::text and cause like 'query-%'
      order by history.id desc limit 1)))
    or exists (select from sale_notices where sale_id = job.data ->> 'noticeOf')
    or exists (select from forgotten_sales where payment_id = (job.data ->> 'forgottenId')::uuid
      and due_at is not null and (due_at <= job.at or coalesce(finding, 'unknown') = 'unknown'))`,
  refund: sql`exists (
    select from refunds where payment_id = (job.data ->> 'id')::uuid and sale_id = job.data ->> 'saleId' and due_at <= job.at)`,
  notify: sql`exists (
    select from outbox where channel = job.data ->> 'channel' and due_at is not null and created_at <= job.at)`,
};

/** Gives the ids of those jobs. */
async function stillStuck(ctx: Context, name: Tidied, jobs: Job[]): Promise<Set<string | undefined>> {
  // A periodic task has no row that says how it went, so it is stuck until a later run of it works.
  if (name === 'schedule' || name === 'chores') {
    const completed: Job[] = await ctx.queues[name].getCompleted();
    const hasWorkedSince = (job: Job): boolean =>
      completed.some((run) => run.name === job.name && (run.finishedOn ?? 0) > (job.finishedOn ?? 0));
    return new Set(jobs.filter((job) => !hasWorkedSince(job)).map(({ id }) => id));
  }
  const failures = jobs.flatMap(({ id, data, finishedOn = 0 }) => {
    const subject = SUBJECT.safeParse(data).data;
    return subject ? { id, at: new Date(finishedOn), data: subject } : [];
  });
  const { rows } = await sql<{ id: string }>`
    select job.id from json_to_recordset(${JSON.stringify(failures)}) as job (id text, at timestamptz, data json)
    where ${IS_STUCK[name]}`.execute(ctx.db);
  return new Set(rows.map(({ id }) => id));
}
