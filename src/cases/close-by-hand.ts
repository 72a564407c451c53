import type { Tx } from '../platform/db/transaction.ts';
import { transact } from '../platform/db/transaction.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { wrongState } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { recordEntries, requireCaughtUp } from '../platform/journal/journal.ts';
import { inBoth, type Language } from '../platform/language.ts';
import { may, type Operator, type OperatorRole, requireRole } from '../platform/roles.ts';
import type { Replay } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';
import { closeCases } from './cases.ts';
import type { CaseKind } from './kind.ts';
import { kindNamed } from './kind.ts';
import { type Case, findOpenCase, getCase } from './queries.ts';

export function roleToClose({ audience }: CaseKind): OperatorRole {
  return audience === 'fleet' ? 'admin' : audience;
}

/** Closing a case changes nothing about its subject. */
export function closeCaseByHand(ctx: Runtime, id: number, who: Operator, reason: string): Promise<void> {
  return transact(ctx, async (tx) => {
    // A viewer is refused whether or not the case exists.
    if (!may(who, 'payments')) requireRole(who, 'orders');
    await requireCaughtUp(tx);
    await tx.db.selectFrom('cases').select('id').where('id', '=', id).forUpdate().execute();
    const found = await getCase({ ...ctx, db: tx.db }, id);
    requireRole(who, roleToClose(found.kind));
    if (found.closedAt) throw wrongState(inBoth(tx.settings, (language) => alreadyClosed(language, found)));
    const data = { kind: found.kind.name, operator: who.name };
    await recordEntries(tx, [{ kind: 'closed-case', subject: found.subject, data }]);
    await close(tx, found, { operator: who.name, reason });
  });
}

async function close(tx: Tx, found: Case, by: Action): Promise<void> {
  await closeCases(tx, [found], { by });
  await recordDeed(tx, { entity: 'case', action: 'close-case', subject: String(found.id), ...by });
}

export const closingsReplay: Replay = {
  kinds: ['closed-case'],
  async putBack(tx, entries, features) {
    for (const { subject, at, data } of entries) {
      const { kind, operator } = data as { kind: string; operator: string };
      const found = await findOpenCase(tx.db, { kind: kindNamed(features, kind), subject });
      if (found) await close({ ...tx, now: at }, found, { operator, reason: '' });
    }
  },
};

export function alreadyClosed({ say, time }: Language, { id, closedAt, closedBy }: Case): string {
  const when = time(closedAt as Date);
  return closedBy
    ? say(
        `Case ${id} is already closed: ${closedBy} closed it at ${when}.`,
        `O caso ${id} já está fechado: ${closedBy} o fechou em ${when}.`,
      )
    : say(
        `Case ${id} is already closed: at ${when} its cause went, or a newer case took its place.`,
        `O caso ${id} já está fechado: em ${when} a causa cessou, ou um caso mais novo tomou o lugar dele.`,
      );
}
