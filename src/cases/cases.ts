import { sql } from 'kysely';
import { notFound, wrongState } from '../platform/problem.ts';
import type { Action } from '../platform/route.ts';
import type { Tx } from '../platform/transaction.ts';
import { announce } from './alerts.ts';
import type { CaseKey, CaseKind, NewCase } from './kinds.ts';

/** Opens those that are not open already, with one alert each. */
export async function openCases(tx: Tx, cases: readonly NewCase[]): Promise<void> {
  if (cases.length === 0) return;
  const { rows } = await sql<NewCase>`
    insert into cases (kind, subject, details, opened_at)
    select kind, subject, details, ${tx.now}
    from json_to_recordset(${JSON.stringify(cases)}) as wanted (kind text, subject text, details jsonb)
    order by kind, subject
    on conflict (kind, subject) where status = 'open' do nothing
    returning kind, subject, details
  `.execute(tx.db);
  await announce(tx, rows, 'open');
}

export interface Closing {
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
  const { rows } = await sql<NewCase>`
    update cases
    set status = 'closed', closed_at = ${tx.now}, details = details || ${JSON.stringify(details)}::jsonb,
      closed_by = ${by?.operator ?? null}, close_reason = ${by?.reason ?? null}
    from json_to_recordset(${JSON.stringify(keys)}) as key (kind text, subject text)
    where status = 'open' and cases.kind = key.kind and cases.subject = key.subject
    returning cases.kind, cases.subject, details
  `.execute(tx.db);
  if (!quietly) await announce(tx, rows, 'closed', by);
}

/** The one case that an order's or a payment's state calls for has become another, or none. */
export interface ConcernChange {
  subject: string;
  from: CaseKind | null;
  to: NewCase | null;
}

/** A case that gives way to another closes quietly, since the new alert says it all. */
export async function syncConcerns(tx: Tx, changes: readonly ConcernChange[]): Promise<void> {
  const ending = (replaced: boolean): CaseKey[] =>
    changes.flatMap(({ subject, from, to }) =>
      from && Boolean(to) === replaced ? { kind: from, subject } : [],
    );
  await closeCases(tx, ending(false));
  await closeCases(tx, ending(true), { quietly: true });
  await openCases(
    tx,
    changes.flatMap(({ to }) => to ?? []),
  );
}

/** Closing a case changes nothing about its subject. */
export async function closeCaseByHand(tx: Tx, id: number, by: Action): Promise<void> {
  const found = await tx.db
    .selectFrom('cases')
    .select(['kind', 'subject', 'status'])
    .where('id', '=', id)
    .forUpdate()
    .executeTakeFirst();
  if (!found) throw notFound(`case ${id}`);
  if (found.status === 'closed') throw wrongState(`Case ${id} is already closed.`);
  await closeCases(tx, [found as CaseKey], { by });
}

/**
 * For a cause that lasts and is checked again and again: opens one case per occurrence, so that one
 * closed by an operator stays closed. `since` is when the cause began.
 */
export async function openCaseOnce(tx: Tx, wanted: NewCase, since: Date): Promise<void> {
  const earlier = await tx.db
    .selectFrom('cases')
    .select('id')
    .where('kind', '=', wanted.kind)
    .where('subject', '=', wanted.subject)
    .where('openedAt', '>=', since)
    .where((eb) => eb.or([eb('status', '=', 'open'), eb('closedBy', 'is not', null)]))
    .executeTakeFirst();
  if (!earlier) await openCases(tx, [wanted]);
}
