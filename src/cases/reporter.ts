import type { Context } from '../platform/context.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { describeError } from '../platform/text.ts';

/**
 * For trouble that comes in floods, and often while Postgres is away. Gives the function that notes it, which never
 * waits. `write` gets the first facts noted. It runs one at a time, a sweep interval apart, and is tried until it
 * commits or the process stops.
 */
export function createReporter<Facts>(
  ctx: Context,
  write: (tx: Tx, first: Facts | undefined) => Promise<void>,
): (facts?: Facts) => void {
  let unreported: { first: Facts | undefined } | undefined;
  let isPlanned = false;

  function plan(): void {
    if (isPlanned || !unreported) return;
    isPlanned = true;
    void ctx.sleep(ctx.settings.timings.sweep.interval).then(report);
  }

  async function report(): Promise<void> {
    if (ctx.stopping.signal.aborted) return;
    const first = unreported?.first;
    unreported = undefined;
    await transact(ctx, (tx) => write(tx, first)).catch((error: unknown) => {
      ctx.log.warn({ reason: describeError(error) }, 'could not record trouble, and will try again');
      unreported = { first: first ?? unreported?.first };
    });
    isPlanned = false;
    plan();
  }

  return (facts) => {
    unreported = { first: unreported?.first ?? facts };
    plan();
  };
}
