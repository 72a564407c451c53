import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import { describeError } from '../platform/text.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Next, Work } from './work.ts';
import { nudgeOf, workThatIsOn } from './work.ts';

// Of each kind of work, per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;

/** Jobs for the rows whose work is due, and may go. */
export async function dueNudges(ctx: Context, work: Work, limit = LIMIT): Promise<Nudge[]> {
  if (!work.rows) return [];
  const room = await work.room?.(ctx);
  const { rows } = await sql<{ dueAt: Date; priority?: number }>`
    select * from (${work.rows}) as work where due_at <= ${ctx.now()}
    order by ${room?.orderBy ?? work.orderBy ?? sql`due_at`} limit ${Math.min(limit, room?.limit ?? limit)}`.execute(
    ctx.db,
  );
  const nudges = new Map<string, Nudge>();
  for (const row of rows) {
    const nudge = nudgeOf(work, work.job.parse(row), { dueAt: row.dueAt, priority: row.priority });
    // Several rows may want the same job, as a payment's sale and its void do.
    if (!nudges.has(nudge.name)) nudges.set(nudge.name, nudge);
  }
  return [...nudges.values()];
}

/** What should be done next, for each kind of work that can tell. Its due time shows how late that work is. */
export async function nextOfEachWork({ features, ...ctx }: Runtime): Promise<{ work: Work; next?: Next }[]> {
  const found = [];
  for (const work of workThatIsOn(features.work, ctx.settings).filter(({ rows, next }) => rows ?? next)) {
    try {
      const next = work.next
        ? await work.next(ctx)
        : ((await dueNudges(ctx, work, 1))[0] as Next | undefined);
      found.push({ work, next });
    } catch (error) {
      // The sweep fails at the same query, and that is reported.
      ctx.log.debug({ work: work.kind, reason: describeError(error) }, 'could not read what is due');
    }
  }
  return found;
}
