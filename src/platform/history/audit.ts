import { sql } from 'kysely';
import type { Database } from '../db/database.ts';
import { isTrue, writeTogether } from '../db/rows.ts';
import { excerpt } from '../text.ts';
import { type Entity, historyOf } from './history.ts';
import type { Name } from './labels.ts';

// The audit is the part of the history that names an operator.

/** What an operator does that changes no order, payment, hold or event, by the kind of its subject. */
interface Deeds {
  case: 'close-case';
  statement: 'upload' | 'try-upload' | 'apply-trial';
  login: 'login' | 'logout';
  queue: 'bull-board';
  privacy: 'export-person' | 'erase-person';
  export:
    | 'export-orders'
    | 'export-payments'
    | 'export-wrongful-charges'
    | 'export-audit'
    | 'export-proof'
    | 'export-refunds'
    | 'export-divergences';
  database: 'declare-restore';
  poll: 'backfill';
  proof: 'check-proof';
}

/** The labels of the deeds about one kind of subject. */
export type DeedNames<Kind extends keyof Deeds> = Record<Deeds[Kind], Name>;

type Deed = {
  [Kind in keyof Deeds & Entity]: { entity: Kind; action: Deeds[Kind] };
}[keyof Deeds] & { subject: string; operator: string; reason?: string | undefined };

export function recordDeed({ db, now }: { db: Database; now: Date }, deed: Deed): Promise<void> {
  const { entity, action, subject, operator, reason } = deed;
  const step = { subject: excerpt(subject, 300), from: null, to: 'done', cause: action, operator };
  return writeTogether(db, [historyOf(entity, [reason ? { ...step, detail: reason } : step], now)]);
}

/** Whether the audit has gained an entry by this operator since then, other than a login or a download in another tab. */
export function hasActedSince(db: Database, operator: string, since: Date): Promise<boolean> {
  return isTrue(
    db,
    sql`exists (select from history where operator = ${operator} and at >= ${since} and entity not in ('login', 'export'))`,
  );
}
