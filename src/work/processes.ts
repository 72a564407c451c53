import { sql } from 'kysely';
import { z } from 'zod';
import { isFar } from '../platform/clock.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { Database } from '../platform/db/database.ts';
import type { Message } from '../platform/message.ts';
import { asStored, inEnglish } from '../platform/message.ts';

// These go by the server's clock, since a process's own may be the thing that is wrong.

export const liveProcess = z.object({
  id: z.string(),
  roles: z.array(z.string()),
  release: z.string(),
  host: z.string().describe("The machine's name, and the process's id there"),
  startedAt: z.date(),
  seenAt: z.date(),
  lastJobAt: z.date().nullable(),
  redisProblem: z.string().nullable().describe('Why it cannot write to Redis'),
  clockSkewMs: z.int().describe("How far its clock is ahead of Postgres's. Past a minute it takes no jobs"),
  droppedLogLines: z.int().describe('Lines that it dropped because nothing read its output'),
});

export type LiveProcess = Omit<z.infer<typeof liveProcess>, 'redisProblem'> & {
  redisProblem: Message | null;
};

export function processViewOf(process: LiveProcess): z.infer<typeof liveProcess> {
  return liveProcess.parse({
    ...process,
    redisProblem: process.redisProblem && inEnglish(process.redisProblem),
  });
}

type Report = Omit<LiveProcess, 'startedAt' | 'seenAt'>;

export function nameOf({ roles, host }: Pick<LiveProcess, 'roles' | 'host'>): string {
  return `${roles.length > 3 ? 'worker' : roles.join('+')} (${host})`;
}

export function describeProcess({ roles, host, release, redisProblem, clockSkewMs }: LiveProcess): string {
  const troubles = [
    redisProblem && `cannot write to Redis: ${inEnglish(redisProblem)}`,
    isFar(clockSkewMs) && 'its clock is wrong',
  ];
  return [`${roles.join('+')} on ${host}`, `release ${release}`, ...troubles].filter(Boolean).join(', ');
}

/** Gives Postgres's time. */
export async function writeReport(db: Database, report: Report): Promise<Date> {
  const seen = { ...report, redisProblem: asStored(report.redisProblem), seenAt: sql<Date>`now()` };
  const { time } = await db
    .insertInto('processes')
    .values(seen)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(seen))
    .returning(sql<Date>`clock_timestamp()`.as('time'))
    .executeTakeFirstOrThrow();
  return time;
}

export async function markStopped(db: Database, id: string): Promise<void> {
  await db.updateTable('processes').set({ stopped: true, seenAt: sql`now()` }).where('id', '=', id).execute();
}

/** Those that have written lately. One that has just stopped is among them, since its successor may be starting. */
export function recentProcesses(
  db: Database,
  { timings }: Settings,
): Promise<(LiveProcess & { stopped: boolean })[]> {
  return db
    .selectFrom('processes')
    .selectAll()
    .where('seenAt', '>', sql<Date>`now() - ${timings.fleet.goneAfter} * interval '1 ms'`)
    .orderBy('startedAt')
    .execute();
}

/** Whether it takes no jobs, though it is running. */
export function cannotWork({ redisProblem, clockSkewMs }: LiveProcess): boolean {
  return Boolean(redisProblem) || isFar(clockSkewMs);
}

export async function liveProcesses(db: Database, settings: Settings): Promise<LiveProcess[]> {
  return (await recentProcesses(db, settings)).filter(({ stopped }) => !stopped);
}

/** When a process with this role last wrote, if one ever has. */
export async function lastSeenOf(db: Database, role: string): Promise<Date | undefined> {
  const { rows } = await sql<{ at: Date | null }>`
    select max(seen_at) as at from processes where ${role} = any(roles)`.execute(db);
  return rows[0]?.at ?? undefined;
}

/** Keeps the last row of each set of roles, which says that the fleet has had them. */
export async function forgetProcesses(db: Database): Promise<void> {
  await sql`
    delete from processes where seen_at < now() - interval '1 hour'
      and id not in (select distinct on (roles) id from processes order by roles, seen_at desc)`.execute(db);
}
