import { type Selectable, sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Condition } from '../platform/db/rows.ts';
import type { CasesTable } from '../platform/db/tables.ts';
import { type PageQuery, type Rows, readPage } from '../platform/http/paging.ts';
import { type CaseKey, type CaseKind, GRAVITY, type NewCase } from './kinds.ts';

export type Case = Omit<Selectable<CasesTable>, keyof NewCase> & NewCase;

export async function findCase(db: Database, id: number): Promise<Case | undefined> {
  return db.selectFrom('cases').selectAll().where('id', '=', id).$castTo<Case>().executeTakeFirst();
}

export function findOpenCase<Kind extends CaseKind>(
  db: Database,
  { kind, subject }: { kind: Kind; subject: string },
): Promise<(Case & { kind: Kind }) | undefined> {
  return db
    .selectFrom('cases')
    .selectAll()
    .where((eb) => eb.and({ kind: kind as string, subject, status: 'open' as const }))
    .$castTo<Case & { kind: Kind }>()
    .executeTakeFirst();
}

export function isCaseOpen({ kind, subject }: CaseKey): Condition {
  return sql`exists (select from cases where kind = ${kind} and subject = ${subject} and status = 'open')`;
}

export function findOpenCases(db: Database, subject: string): Promise<Case[]> {
  return db
    .selectFrom('cases')
    .selectAll()
    .where('subject', '=', subject)
    .where('status', '=', 'open')
    .orderBy('id')
    .$castTo<Case>()
    .execute();
}

interface CaseFilter {
  status?: Case['status'] | undefined;
  kind?: string | undefined;
}

export function pageOfCases(db: Database, query: PageQuery & CaseFilter): Promise<Rows<Case>> {
  const { status, kind } = query;
  return readPage(
    db
      .selectFrom('cases')
      .selectAll()
      .where((eb) => eb.and({ status, kind }))
      .$castTo<Case>(),
    'id',
    query,
  );
}

export async function countCases(db: Database, status: CaseFilter['status'], kind?: string): Promise<number> {
  const matching = db.selectFrom('cases').where((eb) => eb.and({ status, kind }));
  return (await matching.select((eb) => eb.fn.countAll<number>().as('count')).executeTakeFirstOrThrow())
    .count;
}

export interface CaseGroup {
  kind: CaseKind;
  count: number;
  oldest: [Case, ...Case[]];
}

/** The open cases by kind, worst kind first, with the oldest few of each. */
export async function groupOpenCases(db: Database, few: number): Promise<CaseGroup[]> {
  const open = db.selectFrom('cases').where('status', '=', 'open');
  const counts = await open
    .select((eb) => ['kind', eb.fn.countAll<number>().as('count')])
    .groupBy('kind')
    .execute();
  const groups: CaseGroup[] = [];
  for (const kind of Object.keys(GRAVITY) as CaseKind[]) {
    const count = counts.find((row) => row.kind === kind)?.count;
    if (!count) continue;
    const [first, ...others] = await open
      .selectAll()
      .where('kind', '=', kind)
      .orderBy('id')
      .limit(few)
      .$castTo<Case>()
      .execute();
    if (first) groups.push({ kind, count, oldest: [first, ...others] });
  }
  return groups;
}
