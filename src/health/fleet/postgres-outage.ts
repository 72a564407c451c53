import { alertOf } from '../../cases/alerts.ts';
import { closeCases } from '../../cases/cases.ts';
import { alertChannels } from '../../cases/channels.ts';
import { lockKind } from '../../cases/reconcile.ts';
import { transact } from '../../platform/db/transaction.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish } from '../../platform/message.ts';
import { DAY, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { restartTimers } from './sign-timers.ts';
import { FLEET_STALLED, type Stall } from './stall-case.ts';

// With Postgres gone there is no case and no outbox, so this alert goes from memory. A key in Redis says
// that some process has sent it. With Redis gone too, each process sends its own.

export interface OutageWatch {
  /** For each beat that Postgres did not take. */
  failed: (problem: Message) => Promise<void>;
  /** For each that it took. Gives whether an outage was recorded as over. */
  worked: () => Promise<boolean>;
}

const CASE = { kind: FLEET_STALLED, subject: 'postgres' };

const KEY = 'vigia:postgres-outage';

// The cure may be a restart, so the key outlives those who knew. Each failing beat renews it.
const KEY_LIFE = DAY;

interface Episode {
  /** By the monotonic clock. */
  began: number;
  /** Once this process or another has alerted. */
  told?: { details: Stall };
  /** The channels to which this process has yet to send, if it is the one that alerts. */
  unsent?: Map<string, { notBefore: number }>;
}

/** `patience` is the longest that a beat waits for Postgres. */
export function watchForOutage(ctx: Runtime, ownName: string, patience: number): OutageWatch {
  const { redis, settings } = ctx;
  const { beat, goneAfter, stalledAfter } = settings.timings.fleet;
  const channels = alertChannels(settings);
  let episode: Episode | undefined;

  async function failed(problem: Message): Promise<void> {
    episode ??= { began: performance.now() - beat };
    const lasted = performance.now() - episode.began;
    const shared = await redis.get(KEY).catch(() => null);
    if (shared && shared !== 'sending') {
      episode.told ??= JSON.parse(shared) as Episode['told'];
      await redis.pexpire(KEY, KEY_LIFE);
    }

    if (!episode.told && lasted >= stalledAfter) {
      const isMine = await redis.set(KEY, 'sending', 'PX', 5 * beat, 'NX').catch(() => 'OK');
      if (!isMine) return;
      const since = plus(ctx.now(), -lasted).toISOString();
      episode.told = {
        details: { cause: 'postgres', names: [ownName], problem, since },
      };
      episode.unsent = new Map(Object.keys(channels).map((name) => [name, { notBefore: 0 }]));
    }
    await sendUnsent(episode);
  }

  async function sendUnsent({ told, unsent }: Episode): Promise<void> {
    if (!told || !unsent?.size) return;
    const sends = [...unsent].map(async ([name, { notBefore }]) => {
      if (performance.now() < notBefore) return;
      const refusal = await channels[name]?.send(
        ctx.http,
        alertOf(settings, { ...CASE, details: told.details }, 'open'),
      );
      if (refusal?.pauseMs) unsent.set(name, { notBefore: performance.now() + refusal.pauseMs });
      if (refusal)
        return ctx.log.error({ channel: name, reason: inEnglish(refusal.reason) }, 'could not send an alert');
      unsent.delete(name);
      await redis.set(KEY, JSON.stringify(told), 'PX', KEY_LIFE);
    });
    await Promise.allSettled(sends);
  }

  async function worked(): Promise<boolean> {
    if (!episode && !(await isLeftBehind())) return false;
    // It may have been sent since this process last failed.
    const shared = await redis.get(KEY).catch(() => null);
    const told =
      episode?.told ?? (shared && shared !== 'sending' ? (JSON.parse(shared) as Episode['told']) : undefined);
    const wasRecorded = told && (await recordEnd(ctx, told));
    if (told) await redis.del(KEY).catch(() => 0);
    episode = undefined;
    return wasRecorded === true;
  }

  /** Whether an outage was announced, and all who were cut off have since gone. */
  async function isLeftBehind(): Promise<boolean> {
    const life = await redis.pttl(KEY).catch(() => 0);
    return life > 5 * beat && life < KEY_LIFE - goneAfter - patience;
  }

  return { failed, worked };
}

/** Writes the case that could not be written then, and closes it, which says that it is over. Only the first to come does. */
function recordEnd(ctx: Runtime, { details }: { details: Stall }): Promise<boolean> {
  const stored = { kind: CASE.kind.name, subject: CASE.subject };
  return transact(ctx, async (tx) => {
    await lockKind(tx, FLEET_STALLED);
    const openedAt = new Date(details.since);
    const recorded = await tx.db
      .selectFrom('cases')
      .select('id')
      .where((eb) => eb.and(stored))
      .where('closedAt', '>', openedAt)
      .executeTakeFirst();
    if (recorded) return false;
    await tx.db
      .insertInto('cases')
      .values({ ...stored, details: JSON.stringify(details), openedAt })
      .execute();
    await closeCases(tx, [CASE]);
    await restartTimers(tx.db);
    return true;
  });
}
