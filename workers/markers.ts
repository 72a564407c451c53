import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../src/platform/context.ts';
import { openRedis } from '../src/platform/redis.ts';
import { SECOND } from '../src/platform/time.ts';

// BullMQ wakes an idle worker by a marker: a member of a sorted set, for which each worker would block on
// a connection of its own. Here one connection waits for all of a process's queues, since a small Redis
// plan allows only 20.

export interface Marker {
  member: string;
  score: number;
}

export interface Markers {
  /** Gives null once the time is up. A queue has one waiter at a time. */
  wait: (key: string, ms: number) => Promise<Marker | null>;
  /** Ends that wait now. */
  release: (key: string) => void;
  close: () => void;
}

// Well inside the time after which a connection counts as silent.
const BLOCK_SECONDS = 2;

export function openMarkers(ctx: Context): Markers {
  const blocking = openRedis(ctx.settings.redis, ctx.log.child({ connection: 'blocking' }));
  const waiters = new Map<string, (marker: Marker | null) => void>();
  const watched = new Set<string>();
  // A member in this set ends the block, so that the next one can watch another queue.
  const wakeKey = `vigia:wake:${randomUUID()}`;
  const closing = new AbortController();

  async function takeOne(): Promise<void> {
    const [key, member = '', score = ''] =
      (await blocking.bzpopmin([wakeKey, ...watched], BLOCK_SECONDS)) ?? [];
    if (!key || key === wakeKey) return;
    const waiter = waiters.get(key);
    if (waiter) return waiter({ member, score: Number(score) });
    // This queue's worker is busy, so the marker is left for another process.
    watched.delete(key);
    await blocking.zadd(key, score, member);
  }

  async function listen(): Promise<void> {
    // While this connection is away, each wait runs out and its worker looks for itself.
    while (!closing.signal.aborted)
      await takeOne().catch(() => sleep(SECOND / 10, undefined, { ref: false }));
  }

  function wait(key: string, ms: number): Promise<Marker | null> {
    return new Promise((resolve) => {
      const end = (marker: Marker | null): void => {
        clearTimeout(timer);
        waiters.delete(key);
        resolve(marker);
      };
      const timer = setTimeout(end, blocking.status === 'ready' ? ms : Math.min(ms, SECOND / 2), null);
      waiters.set(key, end);
      if (watched.has(key)) return;
      watched.add(key);
      void Promise.allSettled([ctx.redis.pipeline().zadd(wakeKey, 0, '').expire(wakeKey, 60).exec()]);
    });
  }

  void listen();
  return {
    wait,
    release: (key) => waiters.get(key)?.(null),
    close() {
      closing.abort();
      blocking.disconnect();
    },
  };
}
