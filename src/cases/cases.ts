import { sql } from 'kysely';
import type { Tx } from '../platform/db/transaction.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { notFound, wrongState } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { inBoth, type Language } from '../platform/language.ts';
import { may, type Operator, type OperatorRole, requireRole } from '../platform/roles.ts';
import { announce } from './alerts.ts';
import { type CaseKey, type CaseKind, type NewCase, wingOf } from './kinds.ts';
import type { Case } from './queries.ts';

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

export function roleToClose(kind: CaseKind): OperatorRole {
  const wing = wingOf(kind);
  return wing === 'fleet' ? 'admin' : wing;
}

/** Closing a case changes nothing about its subject. */
export async function closeCaseByHand(tx: Tx, id: number, who: Operator, reason: string): Promise<void> {
  // A viewer is refused whether or not the case exists.
  if (!may(who, 'payments')) requireRole(who, 'orders');
  const found = await tx.db
    .selectFrom('cases')
    .selectAll()
    .where('id', '=', id)
    .forUpdate()
    .$castTo<Case>()
    .executeTakeFirst();
  if (!found) throw notFound({ en: `case ${id}`, ptBR: `o caso ${id}` });
  requireRole(who, roleToClose(found.kind));
  if (found.closedAt) throw wrongState(inBoth(tx.settings, (language) => alreadyClosed(language, found)));

  const by = { operator: who.name, reason };
  await closeCases(tx, [found], { by });
  await recordDeed(tx, { entity: 'case', action: 'close-case', subject: String(id), ...by });
}

function alreadyClosed({ say, time }: Language, { id, closedAt, closedBy }: Case): string {
  const when = time(closedAt as Date);
  return closedBy
    ? say(
        `Case ${id} is already closed: ${closedBy} closed it at ${when}.`,
        `O caso ${id} já está fechado: ${closedBy} o fechou em ${when}.`,
      )
    : say(
        `Case ${id} is already closed: at ${when} its cause went, or a newer case took its place.`,
        `O caso ${id} já está fechado: em ${when} a causa cessou, ou um caso mais novo tomou o lugar dele.`,
      );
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
