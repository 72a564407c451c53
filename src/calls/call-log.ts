import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { NEWEST_MIGRATION } from '../platform/db/migrations.ts';
import type { Condition, Write } from '../platform/db/rows.ts';

// Each unsafe call is written down twice: in Postgres with its claim, and in Redis between that commit and
// the call. So a call that only Redis knows shows that Postgres has gone back.

/** What a person needs to find a call that Postgres has forgotten. */
export interface LoggedCall {
  attemptId: string;
  kind: 'insert' | 'sale' | 'void';
  /** The order's code, or the payment's id. */
  subject: string;
  at: string;
  requestId?: string;
  purchaseId?: string;
  amountCents?: number;
}

const KEY = 'vigia:calls';

/** Some 500 kB. */
export const CALLS_IN_REDIS = 2000;

// Ten times as many, so that a Redis which has itself gone back a little raises no false alarm.
const CALLS_IN_POSTGRES = 10 * CALLS_IN_REDIS;

/** Postgres's half. The call may have been written down already. It fails if a later release has migrated. */
export function attemptsOf(ids: readonly string[], onlyIf: Condition): Write {
  return sql`
    insert into attempts (id, migration) select unnest(${ids}::text[]), ${NEWEST_MIGRATION} where ${onlyIf}
    on conflict do nothing`;
}

/** Redis's half. */
export async function logCall({ redis }: Pick<Context, 'redis'>, call: LoggedCall): Promise<void> {
  await Promise.all([redis.lpush(KEY, JSON.stringify(call)), redis.ltrim(KEY, 0, CALLS_IN_REDIS - 1)]);
}

/** Newest first. */
export async function lastCalls({ redis }: Pick<Context, 'redis'>, count: number): Promise<LoggedCall[]> {
  return (await redis.lrange(KEY, 0, count - 1)).map((entry) => JSON.parse(entry) as LoggedCall);
}

export async function forgetOldAttempts(db: Database): Promise<void> {
  await sql`delete from attempts where seq <= (select max(seq) from attempts) - ${CALLS_IN_POSTGRES}`.execute(
    db,
  );
}
