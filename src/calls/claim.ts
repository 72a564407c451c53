import type { Context } from '../platform/context.ts';
import {
  type ChangeOptions,
  changeRows,
  type Rule,
  type Table,
  type Tracked,
} from '../platform/rows/writer.ts';

/** What `RowStore.claim` does, for either wing. */
export async function claimRow<Row extends Tracked>(
  ctx: Context,
  table: Table<Row>,
  seen: Row,
  rule: Rule<Row>,
  options: ChangeOptions,
): Promise<{ row: Row; isJournaled: boolean } | undefined> {
  let isJournaled = false;
  function onJournaled(isSafe: boolean): void {
    isJournaled = isSafe;
  }
  const [row] = await changeRows(ctx, table, [seen], rule, { ...options, onJournaled });
  return row && { row, isJournaled };
}
