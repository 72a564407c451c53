import type { Tx } from '../platform/db/transaction.ts';
import { openCases } from './cases.ts';
import type { CaseKey, CaseKind, NewCase } from './kind.ts';
import type { Monitor } from './monitor.ts';
import { IS_UNENDED } from './reconcile.ts';

// Some trouble leaves nothing for a monitor to look at, so the code that meets it reports when it shows and when it
// does not. Its case still closes by the reconciler's rule, after a calm spell.

export async function reportTrouble(tx: Tx, found: NewCase): Promise<void> {
  await openCases(tx, [found]);
  await markCalm(tx, found, null);
}

export function reportCalm(tx: Tx, key: CaseKey): Promise<void> {
  return markCalm(tx, key, tx.now);
}

async function markCalm({ db }: Tx, { kind, subject }: CaseKey, calmSince: Date | null): Promise<void> {
  await db
    .updateTable('cases')
    .set({ calmSince })
    .where((eb) => eb.and({ kind: kind.name, subject }))
    .where(IS_UNENDED)
    .where('calmSince', calmSince ? 'is' : 'is not', null)
    .execute();
}

/** A case that was closed by hand comes back only with the next report. */
export function reportedMonitor(kind: CaseKind): Monitor {
  return {
    kind,
    staysClosedFor: Infinity,
    see: async (_, told) => told.filter(({ calmSince }) => !calmSince),
  };
}
