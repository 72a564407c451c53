import { sql } from 'kysely';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Sign } from './signs.ts';

// How long each sign has lasted is kept in Postgres, so that every process agrees and a restart forgets nothing.

/**
 * Forgets the signs that have gone, and gives how long each of these has lasted, by its key. A sign's age counts for
 * `goneAfter` at most, and a longer time in which no process was looking adds nothing to that. So a fleet that has just
 * come back has time to get going.
 */
export async function timeSigns(
  { db, settings }: Context,
  signs: readonly Sign[],
): Promise<Map<string, number>> {
  const { goneAfter } = settings.timings.fleet;
  const ages = Object.fromEntries(signs.map(({ key, age = 0 }) => [key, Math.min(age, goneAfter)]));
  const sinceLastLook = sql`1000 * extract(epoch from now() - stall_signs.seen_at)`;
  const { rows } = await sql<{ key: string; lastedMs: number }>`
    with seen as (select key, value::numeric as age from json_each_text(${JSON.stringify(ages)})),
      gone as (delete from stall_signs where key not in (select key from seen))
    insert into stall_signs (key, lasted_ms, seen_at) select key, age, now() from seen order by key
    on conflict (key) do update set seen_at = now(),
      lasted_ms = case when ${sinceLastLook} < ${goneAfter} then stall_signs.lasted_ms + ${sinceLastLook}
        else greatest(stall_signs.lasted_ms, excluded.lasted_ms) end
    returning key, lasted_ms`.execute(db);
  return new Map(rows.map(({ key, lastedMs }) => [key, lastedMs]));
}

/** For signs that an alert has accounted for: those with these keys, or all. */
export async function restartTimers(db: Database, keys?: string[]): Promise<void> {
  if (keys?.length === 0) return;
  const restart = db.updateTable('stallSigns').set({ lastedMs: 0, seenAt: sql`now()` });
  await (keys ? restart.where('key', 'in', keys) : restart).execute();
}
