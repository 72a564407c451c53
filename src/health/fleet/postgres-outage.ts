import { alertOf } from '../../cases/alerts.ts';
import { findOpenCase } from '../../cases/queries.ts';
import { lockKind } from '../../cases/reconcile.ts';
import { sendAlert } from '../../cases/send-alerts.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish } from '../../platform/message.ts';
import { DAY, plus } from '../../platform/time.ts';
import type { AlertChannel } from '../../ports/alerts.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { restartTimers } from './sign-timers.ts';
import { FLEET_STALLED, type Stall } from './stall-case.ts';

// With Postgres gone there is no case and no outbox, so this alert goes from memory. A key in Redis says
// that some process has sent it. With Redis gone too, each process sends its own.

interface OutageWatch {
  /** For each beat that Postgres did not take. */
  failed: (problem: Message) => Promise<void>;
  /** For each that it took. */
  worked: () => Promise<void>;
}

const CASE = { kind: FLEET_STALLED, subject: 'postgres' };

const STORED = { ...CASE, kind: CASE.kind.name };

const KEY = 'vigia:postgres-outage';

// The cure may be a restart, so the key outlives those who knew. Each failing beat renews it.
const KEY_LIFE = DAY;

interface Told {
  details: Stall;
  /** When it alerted. An earlier release left that out. */
  at?: string;
}

interface Episode {
  /** By the monotonic clock. */
  began: number;
  /** Once this process or another has alerted. */
  told?: Told;
  /** The channels to which this process has yet to send, if it is the one that alerts. */
  unsent?: Map<AlertChannel, { notBefore: number }>;
}

/** `patience` is the longest that a beat waits for Postgres. */
export function watchForOutage(ctx: Runtime, ownName: string, patience: number): OutageWatch {
  const { redis, settings } = ctx;
  const { beat, goneAfter, stalledAfter } = settings.timings.fleet;
  let episode: Episode | undefined;
  // While the last outage's case is open in its calm spell, a new outage belongs to it. One that lasts past this time
  // alerts again, since a process that reaches Postgres may have closed the case.
  let calmUntil = 0;

  async function failed(problem: Message): Promise<void> {
    episode ??= { began: performance.now() - beat };
    const lasted = performance.now() - episode.began;
    const shared = await redis.get(KEY).catch(() => null);
    if (shared && shared !== 'sending') {
      episode.told ??= JSON.parse(shared) as Episode['told'];
      await redis.pexpire(KEY, KEY_LIFE);
    }

    if (!episode.told && lasted >= stalledAfter && performance.now() >= calmUntil) {
      const isMine = await redis.set(KEY, 'sending', 'PX', 5 * beat, 'NX').catch(() => 'OK');
      if (!isMine) return;
      const since = plus(ctx.now(), -lasted).toISOString();
      episode.told = {
        details: { cause: 'postgres', names: [ownName], problem, since },
        at: ctx.now().toISOString(),
      };
      episode.unsent = new Map(ctx.systems.alertChannels.map((channel) => [channel, { notBefore: 0 }]));
    }
    await sendUnsent(episode);
  }

  async function sendUnsent({ told, unsent }: Episode): Promise<void> {
    if (!told || !unsent?.size) return;
    const sends = [...unsent].map(async ([channel, { notBefore }]) => {
      if (performance.now() < notBefore) return;
      const refusal = await sendAlert(
        ctx,
        channel,
        alertOf(settings, { ...CASE, details: told.details }, 'open'),
      );
      if (refusal?.pauseMs) unsent.set(channel, { notBefore: performance.now() + refusal.pauseMs });
      if (refusal)
        return ctx.log.error(
          { channel: channel.name, reason: inEnglish(refusal.reason) },
          'could not send an alert',
        );
      unsent.delete(channel);
      await redis.set(KEY, JSON.stringify(told), 'PX', KEY_LIFE);
    });
    await Promise.allSettled(sends);
  }

  async function worked(): Promise<void> {
    // An operator may close the case before its spell is over.
    if (performance.now() < calmUntil && !(await findOpenCase(ctx.db, CASE))) calmUntil = 0;
    if (!episode && !(await isLeftBehind())) return;
    // It may have been sent since this process last failed.
    const shared = await redis.get(KEY).catch(() => null);
    const told = episode?.told ?? (shared && shared !== 'sending' ? (JSON.parse(shared) as Told) : undefined);
    const spellEnds = performance.now() + settings.timings.calmSpell;
    if (await beginCalmSpell(ctx, told)) calmUntil = spellEnds;
    if (told) await redis.del(KEY).catch(() => 0);
    episode = undefined;
  }

  /** Whether an outage was announced, and all who were cut off have since gone. */
  async function isLeftBehind(): Promise<boolean> {
    const life = await redis.pttl(KEY).catch(() => 0);
    return life > 5 * beat && life < KEY_LIFE - goneAfter - patience;
  }

  return { failed, worked };
}

/**
 * Writes the case of an outage that was `told` of, which could not be written then. The reconciler closes it, and says
 * that it is over. Gives whether a case is open.
 */
function beginCalmSpell(ctx: Runtime, told: Told | undefined): Promise<boolean> {
  return transact(ctx, async (tx) => {
    await lockKind(tx, FLEET_STALLED);
    if (told) await recordOnce(tx, told);
    const { numUpdatedRows } = await tx.db
      .updateTable('cases')
      .set({ calmSince: tx.now })
      .where((eb) => eb.and({ ...STORED, status: 'open' as const }))
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  });
}

/** A case that closed before the alert went has not ended it. */
async function recordOnce({ db }: Tx, { details, at = details.since }: Told): Promise<void> {
  const recorded = await db
    .selectFrom('cases')
    .select('id')
    .where((eb) => eb.and(STORED))
    .where((eb) => eb('status', '=', 'open').or('closedAt', '>=', new Date(at)))
    .executeTakeFirst();
  if (recorded) return;
  await db
    .insertInto('cases')
    .values({ ...STORED, details: JSON.stringify(details), openedAt: new Date(details.since) })
    .execute();
  await restartTimers(db);
}
