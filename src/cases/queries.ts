import type { Selectable } from 'kysely';
import type { Database } from '../platform/database.ts';
import { type PageQuery, type Rows, readPage } from '../platform/paging.ts';
import type { CasesTable } from '../platform/tables.ts';
import { type CaseKind, GRAVITY, type NewCase } from './kinds.ts';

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

export async function countCases(db: Database, status: CaseFilter['status']): Promise<number> {
  const matching = db.selectFrom('cases').where((eb) => eb.and({ status }));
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
