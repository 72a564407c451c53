import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Condition } from '../platform/db/rows.ts';
import type { Rule, Table, Tracked } from '../platform/rows/writer.ts';
import { changeRows, written } from '../platform/rows/writer.ts';
import { attemptsOf } from './call-log.ts';
import { unlessRewound } from './rewinds.ts';

/** Claims one row and records its call's id, after checking Postgres and Redis for signs of a restore. */
export function claimRow<Row extends Tracked>(
  ctx: Context,
  table: Table<Row>,
  seen: Row,
  rule: Rule<Row>,
  {
    onlyIf,
    attemptId,
    inTransaction = false,
  }: { onlyIf: Condition; attemptId: string; inTransaction?: boolean },
): Promise<Row | undefined> {
  const alongside = [attemptsOf([attemptId], written(seen[table.key] as string))];
  return unlessRewound(ctx, 'both-signs', async (noRewind) => {
    return (
      await changeRows(ctx, table, [seen], rule, {
        onlyIf: sql`${noRewind} and ${onlyIf}`,
        alongside,
        inTransaction,
      })
    )[0];
  });
}
