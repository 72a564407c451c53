import { type Selectable, sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { DivergencesTable, StatementsTable } from '../../platform/db/tables.ts';
import { type PageQuery, type Rows, readPage } from '../../platform/http/paging.ts';
import type { PaymentState } from '../states.ts';
import type { Finding } from './finding.ts';
import type { Upload } from './uploads.ts';

export type ListedStatement = Selectable<StatementsTable> & { uploadId: string | null; nothingNew: boolean };

export async function latestStatements(db: Database, limit: number): Promise<ListedStatement[]> {
  const { rows } = await sql<ListedStatement>`
    select statements.*, uploads.id as upload_id, coalesce(result ->> 'nothingNew' = 'true', false) as nothing_new
    from statements left join uploads on statement_id = statements.id and result is not null
    order by statements.id desc limit ${limit}`.execute(db);
  return rows;
}

/** Those that have applied nothing: under way, trials, and refused files. */
export function latestUnapplied(db: Database, since: Date, limit: number): Promise<Upload[]> {
  return db
    .selectFrom('uploads')
    .selectAll()
    .where((eb) =>
      eb('state', 'in', ['waiting', 'applying']).or(
        eb('statementId', 'is', null).and('receivedAt', '>', since).and('state', '<>', 'receiving'),
      ),
    )
    .orderBy('receivedAt', 'desc')
    .limit(limit)
    .$castTo<Upload>()
    .execute();
}

export async function countDivergences(db: Database, since: Date): Promise<number> {
  const { count } = await db
    .selectFrom('divergences')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('foundAt', '>', since)
    .executeTakeFirstOrThrow();
  return count;
}

/** How the payment of a divergence or a finding stands now. */
export interface Standing {
  purchaseId: string | null;
  state: PaymentState | null;
  isOpen: boolean;
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- a query builder's type is inferred
const standingOf = (table: string) =>
  [
    sql<string | null>`(select purchase_id from payments where id = ${sql.ref(`${table}.payment_id`)})`.as(
      'purchaseId',
    ),
    sql<PaymentState | null>`(select state from payments where id = ${sql.ref(`${table}.payment_id`)})`.as(
      'state',
    ),
    sql<boolean>`exists (select from cases where kind = 'statement-divergence' and status = 'open'
      and subject = coalesce(${sql.ref(`${table}.payment_id`)}::text, ${sql.ref(`${table}.request_id`)}) collate "default")`.as(
      'isOpen',
    ),
  ] as const;

export type ListedDivergence = Selectable<DivergencesTable> & Standing;

export function pageOfDivergences(db: Database, query: PageQuery): Promise<Rows<ListedDivergence>> {
  return readPage(db.selectFrom('divergences').selectAll().select(standingOf('divergences')), 'id', query);
}

export type ListedFinding = Finding & Standing & { number: number };

export function pageOfFindings(
  db: Database,
  uploadId: string,
  query: PageQuery,
): Promise<Rows<ListedFinding>> {
  const findings = db
    .selectFrom('findings')
    .selectAll()
    .select(standingOf('findings'))
    .where('uploadId', '=', uploadId);
  return readPage(findings.$castTo<ListedFinding>(), 'number', query);
}
