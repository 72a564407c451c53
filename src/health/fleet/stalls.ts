import { sql } from 'kysely';
import { closeCases } from '../../cases/cases.ts';
import { endCases, keepCaseOpen, owedSince, unendedCases } from '../../cases/lasting.ts';
import type { Case } from '../../cases/queries.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { latest, plus } from '../../platform/time.ts';
import type { Look, Sign } from './signs.ts';
import { FLEET_STALLED, type Stall } from './stall-case.ts';

/** Turns signs that last into one case for each cause, and closes it once they have gone. */
export interface StallKeeper {
  /** Gives whether a case opened or closed. */
  judge: (look: Look) => Promise<boolean>;
}

type StallCase = Case<Stall>;

export function createStallKeeper(ctx: Context): StallKeeper {
  const { stalledAfter, beat } = ctx.settings.timings.fleet;
  let watched = new Map<string, { cause: Sign['cause']; forMs: number }>();
  let lastLook = performance.now();

  /** Only the time for which a sign was watched counts. A look that could not examine its cause leaves it as it was. */
  function count({ signs, examined }: Look): void {
    const elapsed = Math.min(performance.now() - lastLook, 2 * beat);
    lastLook = performance.now();
    const seen = signs.map(({ key, cause }) => {
      const before = watched.get(key);
      return [key, { cause, forMs: before ? before.forMs + elapsed : 0 }] as const;
    });
    watched = new Map([...[...watched].filter(([, { cause }]) => !examined.includes(cause)), ...seen]);
  }

  async function judge({ signs, examined }: Look): Promise<boolean> {
    count({ signs, examined });
    const seenFor = ({ key }: Sign): number => watched.get(key)?.forMs ?? 0;
    // Half a beat less, so that a timer's jitter does not cost a whole one.
    const hasLasted = (sign: Sign): boolean => seenFor(sign) + (sign.age ?? 0) > stalledAfter - beat / 2;

    function changesTo(unended: StallCase[]): ((tx: Tx) => Promise<void>)[] {
      return examined.flatMap((cause) => {
        const own = signs.filter((sign) => sign.cause === cause);
        const earlier = unended.filter(({ details }) => details.cause === cause);
        if (own.length === 0) return earlier.length > 0 ? (tx: Tx) => endCases(tx, earlier) : [];

        const open = earlier.filter(({ status }) => status === 'open');
        const told = open.flatMap(({ details }) => details.names);
        const isNews = ({ name }: Sign): boolean =>
          told.length === 0 || (isNamed(cause) && !told.includes(name));
        if (!own.some((sign) => hasLasted(sign) && isNews(sign))) {
          const left = told.filter((name) => own.some((sign) => sign.name === name));
          const hasShrunk = isNamed(cause) && left.length > 0 && left.length < told.length;
          return hasShrunk ? (tx: Tx) => rename(tx, cause, left) : [];
        }
        return async (tx: Tx) => {
          const since = plus(tx.now, -Math.max(...own.map(seenFor)));
          const names = own.map(({ name }) => name);
          const details = {
            cause,
            names,
            problem: own.find(({ problem }) => problem)?.problem ?? null,
            paused: own.filter(({ isPaused }) => isPaused).map(({ name }) => name),
            since: since.toISOString(),
          };
          await closeCases(tx, open, { quietly: true });
          const began = latest(new Date(0), ...own.map((sign) => sign.since ?? since));
          await keepCaseOpen(tx, { kind: FLEET_STALLED, subject: subjectOf(details), details }, began);
        };
      });
    }

    if (changesTo(await unendedStalls(ctx.db, ctx.now())).length === 0) return false;
    await transact(ctx, async (tx) => {
      await lockStalls(tx);
      for (const change of changesTo(await unendedStalls(tx.db, tx.now))) await change(tx);
    });
    return true;
  }

  return { judge };
}

/** Every process judges, and each may name the trouble a little differently. */
export async function lockStalls(tx: Tx): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext(${FLEET_STALLED.name}))`.execute(tx.db);
}

/** For roles and queues, each further one that stalls gets a new alert. */
function isNamed(cause: Stall['cause']): boolean {
  return cause === 'roles' || cause === 'queues';
}

/** Drops the recovered roles or queues from the case, so that a relapse alerts again. */
async function rename(tx: Tx, cause: Stall['cause'], names: string[]): Promise<void> {
  await sql`
    update cases set subject = ${subjectOf({ cause, names })}, details = details || ${JSON.stringify({ names })}::jsonb
    where kind = ${FLEET_STALLED.name} and status = 'open' and details ->> 'cause' = ${cause}`.execute(tx.db);
}

function subjectOf({ cause, names }: Pick<Stall, 'cause' | 'names'>): string {
  if (!isNamed(cause)) return cause;
  return cause === 'roles' ? names.join(', ') : `queue ${names.join(', ')}`;
}

function unendedStalls(db: Database, now: Date): Promise<StallCase[]> {
  return unendedCases(db, { kind: FLEET_STALLED }, owedSince(now));
}
