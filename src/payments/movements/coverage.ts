import type { Settings } from '../../platform/config/settings.ts';
import type { DayRange } from '../../platform/days.ts';
import { dayOf, daysIn } from '../../platform/days.ts';
import { plus } from '../../platform/time.ts';
import type { StatementReader } from '../../ports/statements.ts';
import { chargedAtOf, type StoredPayment } from '../payment.ts';

/** What it takes to say that the statements lack something. */
export interface Coverage extends Pick<StatementReader, 'saleDated' | 'refundListedWithin'> {
  settings: Settings;
  /** When the file of each day was first applied. */
  coveredAt: Map<string, Date>;
}

/** Whether each of these days has its file, the last of which came after `time`. */
export function areCovered(days: DayRange, time: Date, { coveredAt }: Coverage): boolean {
  return daysIn(days).every((day) => coveredAt.has(day)) && (coveredAt.get(days.to) as Date) > time;
}

export interface SaleDays {
  /** The day on which the payment was accepted or later captured, and on which its charges count. */
  day: string;
  /** The last day to which the acquirer may have put its sale. */
  lastDay: string;
  /** Whether every file that could list the sale has come. */
  isCovered: boolean;
}

export function saleDaysOf(payment: StoredPayment, coverage: Coverage): SaleDays {
  const { call, acceptedAt, capturedAt } = payment;
  const { settings, saleDated } = coverage;
  const sentAt = capturedAt ?? call.sentAt ?? acceptedAt;
  const days = {
    from: dayOf(settings, plus(sentAt, -saleDated.before)),
    to: dayOf(settings, plus(sentAt, saleDated.after)),
  };
  return {
    day: dayOf(settings, chargedAtOf(payment)),
    lastDay: days.to,
    // A sale that was adopted after a restore is older than its payment, so its day is not known.
    isCovered: (call.id !== null || capturedAt !== null) && areCovered(days, sentAt, coverage),
  };
}
