import { openCases } from '../../cases/cases.ts';
import type { CaseDetails } from '../../cases/kinds.ts';
import { createReporter } from '../../cases/reporter.ts';
import type { Context } from '../../platform/context.ts';
import { requestPoll } from '../../work/scheduled-tasks.ts';

type Refusal = CaseDetails['webhook-refused'];

export interface LossReporter {
  /** A webhook was refused, or is only in Redis. A `refusal` also opens a case. */
  note: (refusal?: Refusal) => void;
}

/** Only a poll can bring the order of such a webhook. */
export function createLossReporter(ctx: Context): LossReporter {
  return {
    note: createReporter<Refusal>(ctx, async (tx, details) => {
      await requestPoll(tx);
      if (details) await openCases(tx, [{ kind: 'webhook-refused', subject: 'pied', details }]);
    }),
  };
}
