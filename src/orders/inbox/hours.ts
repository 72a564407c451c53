import { sql } from 'kysely';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import { DAY, HOUR, plus } from '../../platform/time.ts';

const CHARTED = 7 * DAY;

/** Brings the count of webhooks by hour up to date, from the last hour that it has. */
export async function countWebhookHours({ db, now }: Context): Promise<void> {
  await sql`
    insert into webhook_hours (hour, count)
    select date_trunc('hour', received_at, 'UTC'), count(*) from inbox
    where source = 'webhook' and received_at >= greatest((select max(hour) from webhook_hours), ${plus(now(), -CHARTED)})
    group by 1 order by 1
    on conflict (hour) do update set count = excluded.count where webhook_hours.count < excluded.count
  `.execute(db);
}

/** For webhooks that reach the inbox late, under their original time. */
export async function recountFrom(db: Database, time: Date): Promise<void> {
  await db.deleteFrom('webhookHours').where('hour', '>', plus(time, -HOUR)).execute();
}

export function webhooksByHour(db: Database, from: Date): Promise<{ hour: Date; count: number }[]> {
  return db.selectFrom('webhookHours').selectAll().where('hour', '>=', from).orderBy('hour').execute();
}
