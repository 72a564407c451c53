import type { Selectable } from 'kysely';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import type { DayRange } from '../../platform/days.ts';
import { spanOf } from '../../platform/days.ts';
import type { Condition } from '../../platform/db/rows.ts';
import type { ProofChecksTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { isWithin } from '../../platform/http/period.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { ErpList } from '../../ports/erp.ts';
import { lockTask } from '../../work/scheduled-tasks.ts';
import { jobKind, nudgeOf } from '../../work/work.ts';
import { findPoll } from '../intake/poll-store.ts';

/** Without its export, which may be large. */
export type Check = Omit<Selectable<ProofChecksTable>, 'erpList'> & { hasList: boolean };

/** Stores what a step has found, and gives what changes in the check. A null `dueAt` ends it, and none means at once. */
export type CheckStep = (tx: Tx) => Promise<Partial<Omit<Check, 'id' | 'hasList'>>>;

export const CHECK = jobKind({
  kind: 'check-orders',
  queue: 'erp-inquire',
  job: z.object({ checkId: z.int() }),
  name: ({ checkId }) => `proof ${checkId}`,
});

/** Behind every question about an order. */
export const CHECK_PRIORITY = 2;

export const CHECK_COLUMNS = sql`id, first_day, last_day, operator, erp_list is not null as has_list, started_at, due_at, finished_at,
  stage, poll_id, unlisted, after_code, failures, pied_problem, erp_problem, is_erp_given_up`;

export const daysOfCheck = ({ firstDay, lastDay }: Check): DayRange => ({ from: firstDay, to: lastDay });

/** Failures in a row after which a check goes on without PIED or the ERP. Nobody is waiting for the morning's. */
export const patienceOf = ({ operator }: Check): number => (operator ? 3 : 8);

export const MAX_UNDER_WAY = 5;

/** Gives the check's id. The same request, while its check is under way, joins that one. `operator` is null for the morning's. */
export async function beginCheck(
  tx: Tx,
  days: DayRange,
  operator: string | null,
  list?: ErpList,
): Promise<number> {
  if (list) await requireRightList(tx, days, list);
  await lockTask(tx, 'proof');
  const erpList = list ? JSON.stringify(list) : null;
  const { rows } = await sql<{ id: number; isSame: boolean }>`
    select id, (first_day, last_day, erp_list) is not distinct from (${days.from}, ${days.to}, ${erpList}::jsonb) as is_same
    from proof_checks where finished_at is null`.execute(tx.db);
  const running = rows.find(({ isSame }) => isSame);
  if (running) return running.id;
  if (operator && rows.length >= MAX_UNDER_WAY)
    throw new Problem(429, 'too-many', {
      en: `${rows.length} checks are under way. Wait for one to end, and check that a dispatch worker is running.`,
      ptBR: `Há ${rows.length} conferências em andamento. Espere uma terminar, e verifique se há um processo dispatch rodando.`,
    });
  const { id } = await tx.db
    .insertInto('proofChecks')
    .values({ firstDay: days.from, lastDay: days.to, operator, erpList, startedAt: tx.now, dueAt: tx.now })
    .returning('id')
    .executeTakeFirstOrThrow();
  tx.nudges.push(nudgeOf(CHECK, { checkId: id }, { dueAt: tx.now, priority: CHECK_PRIORITY }));
  return id;
}

/** So many absences, with nothing present, say more about the evidence than about the orders. */
export const TOO_MANY_ABSENT = 3;

/** The export of another month would make every order look missing. */
async function requireRightList({ db, settings }: Tx, days: DayRange, list: ErpList): Promise<void> {
  const delivered = await db
    .selectFrom('orders')
    .select('code')
    .where(isWithin('paid_at', spanOf(settings, days)))
    .where('state', '=', 'delivered')
    .execute();
  if (delivered.length < TOO_MANY_ABSENT || delivered.some(({ code }) => Object.hasOwn(list, code))) return;
  throw new Problem(422, 'unreadable-file', {
    en: `The export has none of the ${delivered.length} orders that were delivered for this period. Check its dates, and that its codes are PIED's.`,
    ptBR: `A exportação não traz nenhum dos ${delivered.length} pedidos entregues deste período. Confira as datas, e se os códigos são os da PIED.`,
  });
}

/** How far a check has come. While it is `listing`, the counts are of what PIED lists, and then of the period's orders. */
export interface CheckProgress extends Check {
  done: number;
  total: number | null;
  /** When PIED's next page may be read. */
  nextPageAt: Date | null;
}

/** The checks that pass `onlyIf`, oldest first. */
export async function readProgress({ db, settings }: Context, onlyIf: Condition): Promise<CheckProgress[]> {
  const { rows } =
    await sql<Check>`select ${CHECK_COLUMNS} from proof_checks where ${onlyIf} order by id`.execute(db);
  const progress = rows.map(async (check) => {
    if (check.stage === 'listing') {
      const poll = check.pollId ? await findPoll(db, check.pollId) : undefined;
      return { ...check, done: poll?.seen ?? 0, total: poll?.total ?? null, nextPageAt: poll?.dueAt ?? null };
    }
    const counts = await sql<{ done: number; total: number }>`
      select count(*) filter (where code <= ${check.afterCode}) as done, count(*) as total
      from orders where ${isWithin('paid_at', spanOf(settings, daysOfCheck(check)))}`.execute(db);
    return { ...check, done: 0, total: 0, ...counts.rows[0], nextPageAt: null };
  });
  return Promise.all(progress);
}

export function checksUnderWay(ctx: Context, { from, to }: DayRange): Promise<CheckProgress[]> {
  return readProgress(ctx, sql`finished_at is null and first_day <= ${to} and last_day >= ${from}`);
}
