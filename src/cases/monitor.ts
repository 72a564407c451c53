import type { Context } from '../platform/context.ts';
import type { Message } from '../platform/message.ts';
import { plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { CaseKind } from './kind.ts';
import type { Case } from './queries.ts';

// A monitor says what is wrong now, and its feature lists it. reconcile.ts opens and closes the cases.

export interface Monitor<Details extends object = object> {
  /** No other monitor has this kind. Code that begins or ends a trouble may open or close its case ahead of the monitor. */
  kind: CaseKind<Details>;
  /** `told` has the cases of this kind whose trouble has not ended, oldest first, even if closed by hand. */
  see(this: void, ctx: Runtime, told: Case<Details>[]): Promise<Trouble<Details>[]>;
  /** What makes two troubles the same incident, where that is not their subject. */
  incidentOf?(this: void, details: Details): string;
  /** How long a case that was closed by hand stays closed while its trouble lasts. The default is `stuckAfter`. */
  staysClosedFor?: number;
  /** For a trouble that a person's act surely ends. Its case does not wait for a calm spell. */
  endsAtOnce?: boolean;
  /** For a monitor that must work when no job runs. The sweep runs the others. */
  isInSelfWatch?: boolean;
}

export interface Trouble<Details extends object = object> {
  subject: string;
  details: Details;
  /** Too young or too mild to open a case. It still keeps an open case from ending. */
  isSlight?: boolean;
  /** It has grown since its case opened, and calls for a new alert. */
  isWorse?: boolean;
}

/** The details of a case about the oldest thing in a line. */
export interface Lateness {
  since: string;
  answer: Message | null;
}

/** The trouble of a line whose oldest thing has waited for `limit`. */
export function ifLate(
  { settings, now }: Context,
  subject: string,
  oldest: { since: Date | null | undefined; answer?: Message | null | undefined },
  limit = settings.timings.stuckAfter,
): Trouble<Lateness>[] {
  const { since, answer = null } = oldest;
  return since && plus(since, limit) <= now()
    ? [{ subject, details: { since: since.toISOString(), answer } }]
    : [];
}
