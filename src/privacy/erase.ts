import { randomUUID } from 'node:crypto';
import { type Selectable, sql } from 'kysely';
import pg from 'pg';
import { lockForErasure } from '../orders/inbox/erased-events.ts';
import { findOrders } from '../orders/queries.ts';
import { inBatches } from '../platform/batches.ts';
import { type Database, LOCK_NOT_AVAILABLE } from '../platform/db/database.ts';
import type { ErasuresTable } from '../platform/db/tables.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { requireCaughtUp } from '../platform/journal/journal.ts';
import type { Runtime } from '../ports/runtime.ts';
import { recordPrivacyDeed } from './deed.ts';
import { eraseOrders, erasePayments, eraseUnmergedEvents, resetSearchTerms } from './erase-records.ts';
import { requireRedis } from './events.ts';
import { findHoldings, type Holdings, recognizer } from './find.ts';
import type { Lookup } from './person.ts';
import { recordErasure } from './replay.ts';
import { readRecords, type Ticked } from './ticked.ts';
import { unfinishedIn, unfinishedRefusal } from './unfinished.ts';

// Erasing a person, from top to bottom: find them with no lock, then lock, refuse unfinished work and erase,
// all in one transaction.

type Erasure = Selectable<ErasuresTable>;

/** For a request that was made from a list of what would go. */
interface Confirmation {
  /** A repeat with the same id gets the first one's result. */
  id: string;
  /** That of the holdings in the list. */
  fingerprint: string;
}

export function findErasure(db: Database, id: string): Promise<Erasure | undefined> {
  return db.selectFrom('erasures').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function erasePerson(
  ctx: Runtime,
  lookup: Lookup,
  ticked: Ticked,
  action: Action,
  confirmation?: Confirmation,
): Promise<Erasure & Pick<Holdings, 'possiblyTheirs'>> {
  const id = confirmation?.id ?? randomUUID();
  await requireRedis(ctx);
  const found = await findHoldings(ctx, lookup, ticked);
  const { possiblyTheirs } = found;

  return transact(ctx, async (tx) => {
    await requireCaughtUp(tx);
    await lockForErasure(tx);
    const earlier = await findErasure(tx.db, id);
    if (earlier) return { ...earlier, possiblyTheirs };
    if (confirmation && confirmation.fingerprint !== found.fingerprint) throw changed();

    const holdings = await locked(tx, found);
    const unfinished = await unfinishedIn(ctx, tx.db, holdings);
    if (unfinished.length > 0) throw unfinishedRefusal(ctx, unfinished);

    const [orders, payments] = [
      holdings.orders.map(({ code }) => code),
      holdings.payments.map((one) => one.id),
    ];
    let count = 0;
    for (const some of inBatches(payments, 200)) count += (await erasePayments(tx, some)).length;
    const { tickedCodes, keptEventIds } = holdings;
    for (const some of inBatches(
      orders.filter((code) => !tickedCodes.includes(code)),
      200,
    ))
      count += (await eraseOrders(tx, some, recognizer(holdings), keptEventIds)).length;
    for (const code of tickedCodes)
      count += (await eraseOrders(tx, [code], recognizer(holdings, code), keptEventIds)).length;
    if (count < orders.length + payments.length) throw changed();
    for (const some of inBatches(holdings.staleTerms, 200))
      await resetSearchTerms(tx, await findOrders(tx.db, some));
    await eraseUnmergedEvents(tx, holdings.otherEventIds);
    // For two minutes the console keeps what it told an operator, which may quote the ERP or a reason.
    await tx.db.deleteFrom('formSubmissions').where('notice', 'is not', null).execute();

    const events = holdings.orderEventIds.length + holdings.otherEventIds.length;
    const erasure = { id, at: tx.now, operator: action.operator, orders, payments, events };
    await tx.db.insertInto('erasures').values(erasure).execute();
    await recordErasure(tx, erasure, holdings);
    await recordPrivacyDeed(tx, 'erase-person', holdings, action);
    return { ...erasure, possiblyTheirs };
  }).catch((error: unknown) => {
    throw error instanceof pg.DatabaseError && LOCK_ERRORS.includes(error.code ?? '') ? busy() : error;
  });
}

// The wait ran out, or would never have ended.
const LOCK_ERRORS = [LOCK_NOT_AVAILABLE, '40P01'];

const changed = (): Problem =>
  new Problem(409, 'stale', {
    en: 'The orders and payments of this person have changed, so this erased nothing. Look at them again: if none is left, the audit says who erased them.',
    ptBR: 'Os pedidos e pagamentos desta pessoa mudaram, então esta ação não apagou nada. Confira-os de novo: se não restar nenhum, a auditoria diz quem os apagou.',
  });

const busy = (): Problem =>
  new Problem(409, 'busy', {
    en: 'Something else is changing the records of this person, so nothing was erased. Try again.',
    ptBR: 'Outra operação está alterando os registros desta pessoa, então nada foi apagado. Tente de novo.',
  });

/** The same orders and payments as they now stand. Nothing else writes them until the commit. */
async function locked({ db }: Tx, holdings: Holdings): Promise<Holdings> {
  const [codes, ids] = [holdings.orders.map(({ code }) => code), holdings.payments.map(({ id }) => id)];
  await sql`set local lock_timeout = '5s'`.execute(db);
  await sql`select from payments where id = any(${ids}::uuid[]) order by id for no key update`.execute(db);
  const toLock = [...codes, ...holdings.staleTerms];
  await sql`select from orders where code = any(${toLock}::text[]) order by code for no key update`.execute(
    db,
  );
  return { ...holdings, ...(await readRecords(db, codes, ids)) };
}
