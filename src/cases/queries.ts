import type { Selectable } from 'kysely';
import type { Database } from '../platform/database.ts';
import { type Page, type PageQuery, toPage } from '../platform/paging.ts';
import type { CasesTable } from '../platform/tables.ts';
import type { NewCase } from './kinds.ts';

export type Case = Omit<Selectable<CasesTable>, keyof NewCase> & NewCase;

export async function findCase(db: Database, id: number): Promise<Case | undefined> {
  return db.selectFrom('cases').selectAll().where('id', '=', id).$castTo<Case>().executeTakeFirst();
}

export async function listCases(
  db: Database,
  { status, limit, cursor }: PageQuery & { status?: Case['status'] | undefined },
): Promise<Page<Case>> {
  const matching = status ? db.selectFrom('cases').where('status', '=', status) : db.selectFrom('cases');
  const { total } = await matching
    .select((eb) => eb.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  const rows = await (cursor ? matching.where('id', '<', cursor) : matching)
    .selectAll()
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .$castTo<Case>()
    .execute();
  return toPage(rows, total, limit, (row) => row.id);
}
