import { type Selectable, sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Condition } from '../platform/db/rows.ts';
import type { CasesTable } from '../platform/db/tables.ts';
import { type PageQuery, type Rows, readPage } from '../platform/http/paging.ts';
import { notFound } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { type CaseKey, type CaseKind, kindNamed, type NewCase, worstFirst } from './kind.ts';

export type CaseRow = Selectable<CasesTable>;

export type Case<Details extends object = object> = Omit<CaseRow, keyof NewCase> & NewCase<Details>;

/** For reading cases whose kind is not known beforehand. */
type Store = Pick<Runtime, 'db' | 'features'>;

/** A row that is known to be of this kind. */
export function asCase<Details extends object>(kind: CaseKind<Details>, row: CaseRow): Case<Details> {
  return { ...row, kind, details: row.details as Details };
}

/** Adds what its words quote from its record. A text that an earlier release stored in the case itself stands. */
async function withQuotes(db: Database, found: Case): Promise<Case> {
  return { ...found, details: { ...(await found.kind.fromRecord?.(db, found)), ...found.details } };
}

function withKinds({ db, features }: Store, rows: readonly CaseRow[]): Promise<Case[]> {
  return Promise.all(rows.map((row) => withQuotes(db, asCase(kindNamed(features, row.kind), row))));
}

/** Oldest first. */
export async function readCases(db: Database, where: Condition, limit?: number): Promise<CaseRow[]> {
  return (
    await sql<CaseRow>`select * from cases where ${where} order by id limit ${limit ?? null}`.execute(db)
  ).rows;
}

/** Oldest first. */
export async function findCases(store: Store, ids: readonly number[]): Promise<Case[]> {
  return withKinds(store, await readCases(store.db, sql`id = any(${ids})`));
}

export async function getCase(store: Store, id: number): Promise<Case> {
  const [found] = await findCases(store, [id]);
  if (!found) throw notFound({ en: `case ${id}`, ptBR: `o caso ${id}` });
  return found;
}

export async function findOpenCase<Details extends object>(
  db: Database,
  { kind, subject }: CaseKey<Details>,
): Promise<Case<Details> | undefined> {
  const row = await db
    .selectFrom('cases')
    .selectAll()
    .where((eb) => eb.and({ kind: kind.name, subject, status: 'open' as const }))
    .executeTakeFirst();
  return row && asCase(kind, row);
}

export function isCaseOpen({ kind, subject }: CaseKey): Condition {
  return sql`exists (select from cases where kind = ${kind.name} and subject = ${subject} and status = 'open')`;
}

export async function findOpenCases(store: Store, subject: string): Promise<Case[]> {
  return withKinds(store, await readCases(store.db, sql`subject = ${subject} and status = 'open'`));
}

interface CaseFilter {
  status?: Case['status'] | undefined;
  kind?: string | undefined;
}

export async function pageOfCases(
  { db, features }: Store,
  query: PageQuery & CaseFilter,
): Promise<Rows<Case>> {
  const { status, kind } = query;
  const matching = db
    .selectFrom('cases')
    .selectAll()
    .where((eb) => eb.and({ status, kind }));
  const page = await readPage(matching, 'id', query);
  return { ...page, items: await withKinds({ db, features }, page.items) };
}

export async function countCases(db: Database, status: CaseFilter['status'], kind?: string): Promise<number> {
  const matching = db.selectFrom('cases').where((eb) => eb.and({ status, kind }));
  return (await matching.select((eb) => eb.fn.countAll<number>().as('count')).executeTakeFirstOrThrow())
    .count;
}

/** How the case of a difference stands. A person who closed it has explained the difference. */
export interface Explanation extends Pick<CaseRow, 'closedBy' | 'closeReason'> {
  caseId: number | null;
  isCaseOpen: boolean | null;
}

export interface CaseGroup {
  kind: CaseKind;
  count: number;
  oldest: [Case, ...Case[]];
}

/** The open cases by kind, worst kind first, with the oldest few of each. */
export async function groupOpenCases({ db, features }: Store, few: number): Promise<CaseGroup[]> {
  const counts = await db
    .selectFrom('cases')
    .where('status', '=', 'open')
    .select((eb) => ['kind', eb.fn.countAll<number>().as('count')])
    .groupBy('kind')
    .execute();
  const groups: CaseGroup[] = [];
  for (const kind of worstFirst(features.cases)) {
    const count = counts.find((row) => row.kind === kind.name)?.count;
    if (!count) continue;
    const rows = await readCases(db, sql`kind = ${kind.name} and status = 'open'`, few);
    const [first, ...others] = await withKinds({ db, features }, rows);
    if (first) groups.push({ kind, count, oldest: [first, ...others] });
  }
  return groups;
}
