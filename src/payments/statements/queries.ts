import { type Selectable, sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { DivergencesTable, StatementsTable } from '../../platform/db/tables.ts';
import { type PageQuery, type Rows, readPage } from '../../platform/http/paging.ts';
import type { StoredPayment } from '../payment.ts';
import { findPayments } from '../queries.ts';
import type { Finding } from './finding.ts';
import type { Upload } from './uploads.ts';

type ListedStatement = Selectable<StatementsTable> & { uploadId: string | null; nothingNew: boolean };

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

export interface WithPayment {
  payment: StoredPayment | undefined;
}

/** Gives each row its payment as it is now. */
export async function withPayments<Row extends { paymentId: string | null }>(
  db: Database,
  rows: readonly Row[],
): Promise<(Row & WithPayment)[]> {
  const found = await findPayments(
    db,
    rows.flatMap(({ paymentId }) => paymentId ?? []),
  );
  const payments = new Map(found.map((payment) => [payment.id, payment]));
  return rows.map((row) => ({ ...row, payment: payments.get(row.paymentId ?? '') }));
}

export type ListedDivergence = Selectable<DivergencesTable> & WithPayment & { isOpen: boolean };

export async function pageOfDivergences(db: Database, query: PageQuery): Promise<Rows<ListedDivergence>> {
  const isOpen = sql<boolean>`exists (select from cases where kind = 'statement-divergence' and status = 'open'
    and subject = coalesce(divergences.payment_id::text, divergences.request_id) collate "default")`;
  const { items, next } = await readPage(
    db.selectFrom('divergences').selectAll().select(isOpen.as('isOpen')),
    'id',
    query,
  );
  return { items: await withPayments(db, items), next };
}

export type ListedFinding = Finding & WithPayment;

export async function pageOfFindings(
  db: Database,
  uploadId: string,
  query: PageQuery,
): Promise<Rows<ListedFinding>> {
  const findings = db.selectFrom('findings').selectAll().where('uploadId', '=', uploadId);
  const { items, next } = await readPage(findings.$castTo<Finding & { number: number }>(), 'number', query);
  return { items: await withPayments(db, items), next };
}
