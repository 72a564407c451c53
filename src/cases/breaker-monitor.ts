import type { CallTrouble } from '../calls/breaker.ts';
import { type BreakerName, readCallTrouble } from '../calls/breaker-store.ts';
import type { Database } from '../platform/db/database.ts';
import type { CaseKind } from './kind.ts';
import type { Monitor, Trouble } from './monitor.ts';
import type { Case } from './queries.ts';

/** What a breaker holds against the system that it calls, which is nothing from that system's next answer on. */
export async function breakerTroubles(
  db: Database,
  name: BreakerName,
  subject: string,
  told: Case[],
): Promise<Trouble<CallTrouble>[]> {
  const trouble = await readCallTrouble(db, name);
  if (!trouble) return [];
  const { at, ...details } = trouble;
  // Calls may be rare, so a case that was closed by hand comes back only if one has failed since.
  const closedAt = told.findLast((found) => found.subject === subject)?.closedAt;
  return [{ subject, details, isSlight: Boolean(closedAt && closedAt >= new Date(at)) }];
}

export function breakerMonitor(
  kind: CaseKind<CallTrouble>,
  name: BreakerName,
  subject: string,
): Monitor<CallTrouble> {
  return { kind, see: ({ db }, told) => breakerTroubles(db, name, subject, told) };
}
