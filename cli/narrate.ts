import { setInterval as every } from 'node:timers/promises';
import type { World } from '../sandbox/world.ts';
import type { Context } from '../src/platform/context.ts';
import { type Output, print } from './output.ts';

/** Prints each state change and each alert, until the fleet stops. */
export function narrate(ctx: Context, world: World, output: Output): void {
  world.alerts.onReceive = (alert) =>
    print(output, { alert }, `  ALERT ${alert.text.replaceAll('\n', '\n        ')}`);
  followHistory(ctx, output).catch((err: unknown) => {
    if (!ctx.stopping.signal.aborted) ctx.log.error({ err }, 'stopped following the history');
  });
}

async function followHistory({ db, stopping }: Context, output: Output): Promise<void> {
  // Rows may commit out of their ids' order, so the last few are read again.
  const OVERLAP = 100;
  const printed = new Set<number>();
  let newest = 0;
  for await (const _ of every(100, undefined, { signal: stopping.signal })) {
    const rows = await db
      .selectFrom('history')
      .selectAll()
      .where('id', '>', newest - OVERLAP)
      .orderBy('id')
      .execute();
    for (const { id, entity, subject, fromState, toState, cause } of rows.filter(
      (row) => !printed.has(row.id),
    )) {
      printed.add(id);
      newest = Math.max(newest, id);
      if (fromState !== toState)
        print(
          output,
          { entity, subject, state: toState, cause },
          `  ${entity} ${subject}  ${toState.padEnd(11)} (${cause})`,
        );
    }
  }
}
