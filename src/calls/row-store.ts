import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import { ALWAYS, isOneOf } from '../platform/db/rows.ts';
import {
  type ChangeOptions,
  changeRows,
  type Rule,
  type Table,
  type Tracked,
} from '../platform/rows/writer.ts';
import type { RowStore } from './engine.ts';

interface WingRows<Row> extends Pick<RowStore<Row>, 'newestWrittenBy'> {
  /** A row that has been written still holds its steps, which must not be written again. */
  withNoSteps: (row: Row) => Row;
  claimsInTransaction?: boolean;
}

/** One wing's rows in Postgres. */
export function openRowStore<Row extends Tracked>(
  ctx: Context,
  table: Table<Row>,
  { newestWrittenBy, withNoSteps, claimsInTransaction }: WingRows<Row>,
): RowStore<Row> {
  const change = async (seen: Row, rule: Rule<Row>, options?: ChangeOptions): Promise<Row | undefined> =>
    (await changeRows(ctx, table, [withNoSteps(seen)], rule, options))[0];

  return {
    async find(key, onlyIf = ALWAYS) {
      const [row] = await table.read(ctx.db, sql`where ${isOneOf(sql.raw(table.key), [key])} and ${onlyIf}`);
      if (row) ctx.setSubject(table.subjectOf(row));
      return row;
    },
    change: async (seen, rule) => (await change(seen, rule)) as Row,
    changeIf: (onlyIf, seen, rule) => change(seen, rule, { onlyIf }),
    async claim(onlyIf, seen, rule) {
      let isJournaled = false;
      function onJournaled(isSafe: boolean): void {
        isJournaled = isSafe;
      }
      const row = await change(seen, rule, { onlyIf, onJournaled, inTransaction: claimsInTransaction });
      return row && { row, isJournaled };
    },
    newestWrittenBy,
  };
}
