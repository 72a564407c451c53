import { openCases } from '../../cases/cases.ts';
import type { CaseDetails } from '../../cases/kinds.ts';
import type { Context } from '../../platform/context.ts';
import { transact } from '../../platform/db/transaction.ts';
import { requestPoll } from '../../records/scheduled-tasks.ts';

type Refusal = CaseDetails['webhook-refused'];

export interface LossReporter {
  /** A webhook was refused, or is only in Redis. A `refusal` also opens a case. */
  note: (refusal?: Refusal) => void;
}

/** Only a poll can bring the order of such a webhook. One is asked for each sweep interval at most, once Postgres answers. */
export function createLossReporter(ctx: Context): LossReporter {
  let timer: NodeJS.Timeout | undefined;
  let unreported: Refusal | undefined;

  function note(refusal?: Refusal): void {
    unreported ??= refusal;
    timer ??= setTimeout(report, ctx.settings.timings.sweep.interval).unref();
  }

  function report(): void {
    const details = unreported;
    [timer, unreported] = [undefined, undefined];
    if (ctx.stopping.signal.aborted) return;
    transact(ctx, async (tx) => {
      await requestPoll(tx);
      if (details) await openCases(tx, [{ kind: 'webhook-refused', subject: 'pied', details }]);
    }).catch(() => note(details));
  }

  return { note };
}
