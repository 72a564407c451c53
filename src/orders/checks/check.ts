import { sql } from 'kysely';
import { transact, untilCaughtUp } from '../../platform/db/transaction.ts';
import { asStored } from '../../platform/message.ts';
import { plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { nudgeOf, work } from '../../work/work.ts';
import { compareStep } from './compare.ts';
import { listStep } from './listing.ts';
import type { Check } from './store.ts';
import { CHECK, CHECK_COLUMNS, CHECK_PRIORITY, daysOfCheck } from './store.ts';

// A check has PIED list the period's orders, and then looks for each in the ERP. It goes in short steps, and keeps its
// place in its row, so any worker or the command can take the next one.

export const checking = work({
  ...CHECK,
  rows: sql`select id as check_id, due_at, ${sql.lit(CHECK_PRIORITY)} as priority from proof_checks where finished_at is null`,
  // It goes behind live work.
  mayWait: async () => true,
  run: (ctx, { checkId }) => advanceCheck(ctx, checkId),
});

/** Takes one step, if one is due. */
export async function advanceCheck(ctx: Runtime, id: number): Promise<void> {
  const { db, settings, now } = ctx;
  await untilCaughtUp(ctx);
  // The lease only saves calls. If two take the same step, the first to end it counts.
  const { rows } = await sql<Check>`
    update proof_checks set due_at = ${plus(now(), 2 * settings.timings.sweep.interval)}
    where id = ${id} and due_at <= ${now()} returning ${CHECK_COLUMNS}`.execute(db);
  const [check] = rows;
  if (!check) return;
  const step = await (check.stage === 'listing' ? listStep(ctx, check) : compareStep(ctx, check));
  await transact(ctx, async (tx) => {
    const place = { id, stage: check.stage, pollId: check.pollId, afterCode: check.afterCode };
    const isAsSeen = tx.db
      .selectFrom('proofChecks')
      .select('id')
      .where((eb) => eb.and(place))
      .where('finishedAt', 'is', null);
    if (!(await isAsSeen.forUpdate().executeTakeFirst())) return;
    const {
      piedProblem = check.piedProblem,
      erpProblem = check.erpProblem,
      dueAt = tx.now,
      ...patch
    } = await step(tx);
    const problems = { piedProblem: asStored(piedProblem), erpProblem: asStored(erpProblem) };
    const next = dueAt ? { dueAt } : { dueAt, finishedAt: tx.now, erpList: null };
    await tx.db
      .updateTable('proofChecks')
      .set({ ...patch, ...problems, ...next })
      .where('id', '=', id)
      .execute();
    if (dueAt) tx.nudges.push(nudgeOf(CHECK, { checkId: id }, { dueAt, priority: CHECK_PRIORITY }));
    else tx.logs.push([{ check: id, ...daysOfCheck(check) }, 'checked orders']);
  });
}
