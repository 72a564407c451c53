import { type Selectable, sql } from 'kysely';
import { countedMs, type Ruler } from '../../platform/calendar.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { SilencesTable } from '../../platform/db/tables.ts';
import type { Moment, Tx } from '../../platform/db/transaction.ts';
import { lastRewind } from '../../platform/journal/gap.ts';
import { latest, msBetween, plus, SECOND } from '../../platform/time.ts';
import { firstWebhookAfter, lastOrderWebhookAt, lastWebhookAt } from '../inbox/queries.ts';
import type { SilenceDetails } from './silence-case.ts';

/** One episode: from the last webhook before it, to the first one after. */
export type Silence = Selectable<SilencesTable>;

/** Notes a run, and makes any other scheduler's run wait for this one. */
export async function lockWatchdog(tx: Tx): Promise<void> {
  await tx.db
    .insertInto('watchdog')
    .values({ watchingSince: tx.now, lastRunAt: tx.now })
    .onConflict((conflict) => conflict.column('singleton').doUpdateSet({ lastRunAt: tx.now }))
    .execute();
}

export function readWatchdog(db: Database): Promise<{ watchingSince: Date; lastRunAt: Date } | undefined> {
  return db.selectFrom('watchdog').select(['watchingSince', 'lastRunAt']).executeTakeFirst();
}

export function isWatchdogLate(lastRunAt: Date, { settings, now }: Moment): boolean {
  return msBetween(lastRunAt, now) > Math.max(2 * settings.watchdog.interval, 30 * SECOND);
}

/** Before any webhook, silence counts from the first start. A rewind forgets webhooks, so it counts from that too. */
export async function silentSince(db: Database, now: Date): Promise<Date> {
  const since = (await lastWebhookAt(db)) ?? (await readWatchdog(db))?.watchingSince ?? now;
  return latest(since, (await lastRewind(db))?.noticedAt ?? since);
}

/**
 * The same for the webhooks about orders. An episode's end starts the count again, since the orders that changed
 * during it had no webhook either. It goes back no further than the inbox does.
 */
export async function ordersSilentSince({ db, settings, now }: Tx): Promise<Date> {
  const last = await db
    .selectFrom('silences')
    .select('endedAt')
    .orderBy('since', 'desc')
    .limit(1)
    .executeTakeFirst();
  const starts = [last?.endedAt, (await lastRewind(db))?.noticedAt, plus(now, -settings.retention)];
  const start = latest(
    (await readWatchdog(db))?.watchingSince ?? now,
    ...starts.filter((time) => time instanceof Date),
  );
  return (await lastOrderWebhookAt(db, start, plus(now, -settings.watchdog.webhookDelay / 4))) ?? start;
}

/** When the webhooks that an episode missed came back, if they have. */
export async function endOfSilence(db: Database, { since, onlyOrders }: Silence): Promise<Date | undefined> {
  return (await firstWebhookAfter(db, since, onlyOrders ? 'about-orders' : 'any')) ?? undefined;
}

export function findOpenSilence(db: Database): Promise<Silence | undefined> {
  return db.selectFrom('silences').selectAll().where('closed', '=', false).executeTakeFirst();
}

export async function beginSilence(
  tx: Tx,
  { since, onlyOrders = false }: { since: Date; onlyOrders?: boolean },
): Promise<void> {
  await tx.db.insertInto('silences').values({ since, onlyOrders, noticedAt: tx.now }).execute();
}

export async function endSilence(
  tx: Tx,
  since: Date,
  end: Pick<Silence, 'endedAt' | 'closed'>,
): Promise<void> {
  await tx.db.updateTable('silences').set(end).where('since', '=', since).execute();
}

/** An episode, with what its case says of its end once it has closed. */
export type Outage = Silence & { ending: SilenceDetails['ending'] | null };

/** Newest first. */
export function outagesSince(db: Database, time: Date): Promise<Outage[]> {
  const ending = sql<Outage['ending']>`(
    select details -> 'ending' from cases
    where kind = 'webhook-silence' and subject = 'webhook' and (details ->> 'since')::timestamptz = silences.since
    order by id desc limit 1)`;
  return db
    .selectFrom('silences')
    .selectAll()
    .select(ending.as('ending'))
    .where((eb) => eb('endedAt', 'is', null).or('endedAt', '>', time))
    .orderBy('since', 'desc')
    .execute();
}

export interface SilenceMeasure {
  elapsed: number;
  /** The share of each ruler that it has used. */
  used: Record<Ruler, number>;
  /** Webhooks come, but an alert says that those about orders do not. */
  onlyOrders: boolean;
}

export async function measureSilence({
  db,
  settings: { calendar, watchdog },
  now,
}: Context): Promise<SilenceMeasure> {
  const period = { from: await silentSince(db, now()), to: now() };
  const share = (ruler: Ruler, limit: number): number =>
    Math.max(0, countedMs(calendar, ruler, period)) / limit;
  const episode = await findOpenSilence(db);
  return {
    onlyOrders: episode?.onlyOrders === true && !episode.endedAt,
    elapsed: Math.max(0, msBetween(period.from, period.to)),
    used: {
      business: share('business', watchdog.businessLimit),
      weekday: share('weekday', watchdog.weekdayLimit),
    },
  };
}
