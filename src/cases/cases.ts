import { sql } from 'kysely';
import type { Tx } from '../platform/db/transaction.ts';
import type { Action } from '../platform/http/route.ts';
import { type Announced, announce } from './announce.ts';
import type { CaseKey, CaseKind, NewCase } from './kind.ts';
import type { CaseRow } from './queries.ts';

/** Opens those that are not open already, with one alert each. */
export async function openCases<Details extends object>(
  tx: Tx,
  cases: readonly NewCase<Details>[],
): Promise<void> {
  if (cases.length === 0) return;
  const wanted = cases.map(({ kind, subject, details }) => ({ kind: kind.name, subject, details }));
  const { rows } = await sql<Changed>`
    insert into cases (kind, subject, details, opened_at)
    select kind, subject, details, ${tx.now}
    from json_to_recordset(${JSON.stringify(wanted)}) as wanted (kind text, subject text, details jsonb)
    order by kind, subject
    on conflict (kind, subject) where status = 'open' do nothing
    returning ${CHANGED}
  `.execute(tx.db);
  await announce(tx, withKindsOf(cases, rows), { status: 'open' });
}

type Changed = Pick<CaseRow, 'id' | 'kind' | 'subject'> & { purchaseId: string | null };

const CHANGED = sql`id, cases.kind, cases.subject, cases.details ->> 'purchaseId' as purchase_id`;

function withKindsOf(keys: readonly CaseKey[], rows: readonly Changed[]): Announced[] {
  const kinds = new Map(keys.map(({ kind }) => [kind.name, kind]));
  return rows.map((row) => ({ ...row, kind: kinds.get(row.kind) as CaseKind }));
}

interface Closing {
  /** Facts to add to the case, for its closing notice. */
  details?: object;
  /** For a case that gives way to a graver one, whose alert says it all. */
  quietly?: boolean;
  by?: Action;
}

/** Closes those that are open, and announces it. */
export async function closeCases(tx: Tx, keys: readonly CaseKey[], closing: Closing = {}): Promise<void> {
  if (keys.length === 0) return;
  const { details = {}, quietly = false, by } = closing;
  const named = keys.map(({ kind, subject }) => ({ kind: kind.name, subject }));
  const { rows } = await sql<Changed>`
    update cases
    set status = 'closed', closed_at = ${tx.now}, details = details || ${JSON.stringify(details)}::jsonb,
      closed_by = ${by?.operator ?? null}, close_reason = ${by?.reason ?? null}
    from json_to_recordset(${JSON.stringify(named)}) as key (kind text, subject text)
    where status = 'open' and cases.kind = key.kind and cases.subject = key.subject
    returning ${CHANGED}
  `.execute(tx.db);
  const how = quietly ? { isQuiet: true } : { byHand: by !== undefined };
  await announce(tx, withKindsOf(keys, rows), { status: 'closed', ...how });
}

/** The one case that an order's or a payment's state calls for has become another, or none. */
export interface CaseChange {
  subject: string;
  from: CaseKind | null;
  to: NewCase | null;
  /** The operator whose action that was, if it was one. */
  by?: Action | undefined;
}

/** A case that gives way to another closes quietly, since the new alert says it all. */
export async function replaceCases(tx: Tx, changes: readonly CaseChange[]): Promise<void> {
  const endings = new Map<string, { keys: CaseKey[]; closing: Closing }>();
  for (const { subject, from, to, by } of changes) {
    if (!from) continue;
    const closing = { quietly: to !== null, ...(by && { by }) };
    const ending = endings.get(JSON.stringify(closing)) ?? { keys: [] as CaseKey[], closing };
    ending.keys.push({ kind: from, subject });
    endings.set(JSON.stringify(closing), ending);
  }
  for (const { keys, closing } of endings.values()) await closeCases(tx, keys, closing);
  await openCases(
    tx,
    changes.flatMap(({ to }) => to ?? []),
  );
}
