import type { Context } from '../platform/context.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';

/**
 * For trouble that comes in floods, and often while Postgres is away. Gives the function that notes it, which never
 * waits. `write` runs once in a sweep interval at most, with the first facts noted, and is tried until it commits.
 */
export function createReporter<Facts>(
  ctx: Context,
  write: (tx: Tx, first: Facts | undefined) => Promise<void>,
): (facts?: Facts) => void {
  let timer: NodeJS.Timeout | undefined;
  let unreported: Facts | undefined;

  function note(facts?: Facts): void {
    unreported ??= facts;
    timer ??= setTimeout(report, ctx.settings.timings.sweep.interval).unref();
  }

  function report(): void {
    const first = unreported;
    [timer, unreported] = [undefined, undefined];
    if (ctx.stopping.signal.aborted) return;
    transact(ctx, (tx) => write(tx, first)).catch(() => {
      unreported = first ?? unreported;
      note();
    });
  }

  return note;
}
