import type { CallTrouble } from '../calls/breaker.ts';
import { type BreakerName, readCallFailures } from '../calls/breaker-store.ts';
import type { Context } from '../platform/context.ts';
import { msBetween } from '../platform/time.ts';
import type { CaseKind } from './kind.ts';
import type { Monitor, Trouble } from './monitor.ts';
import type { Case } from './queries.ts';

// While half of the calls fail, three in a row may be minutes apart, so a single failure restarts a case's calm spell.
// It does so only for this many spells, or the odd lost answer would keep the case open and hide the next outage.
const UNSTEADY_SPELLS = 6;

/** What a breaker holds against the system that it calls. */
export async function breakerTroubles(
  { db, settings, now }: Context,
  name: BreakerName,
  subject: string,
  told: Case<CallTrouble>[],
): Promise<Trouble<CallTrouble>[]> {
  const { trouble, lastFailureAt, lastTroubleAt } = await readCallFailures(db, name);
  const newest = told.findLast((found) => found.subject === subject);
  if (!trouble) {
    const { sweep, calmSpell } = settings.timings;
    const isWithin = (time: Date | null, ms: number): boolean => time !== null && msBetween(time, now()) < ms;
    const isUnsteady =
      isWithin(lastFailureAt, 2 * sweep.interval) && isWithin(lastTroubleAt, UNSTEADY_SPELLS * calmSpell);
    return newest && isUnsteady ? [{ subject, details: newest.details, isSlight: true }] : [];
  }
  const { at, ...details } = trouble;
  // Calls may be rare, so a case that was closed by hand comes back only if one has failed since.
  return [{ subject, details, isSlight: Boolean(newest?.closedAt && newest.closedAt >= new Date(at)) }];
}

export function breakerMonitor(
  kind: CaseKind<CallTrouble>,
  name: BreakerName,
  subject: string,
): Monitor<CallTrouble> {
  return { kind, see: (ctx, told) => breakerTroubles(ctx, name, subject, told) };
}
