import { Failure, messageOf } from '../../../platform/failure.ts';
import { SECOND, within } from '../../../platform/time.ts';
import type { HeldLock, Shared } from '../../../ports/erp.ts';
import { CONNECTOR } from '../messages.ts';
import type { Secrets } from '../secrets.ts';
import type { Operations } from './operations.ts';
import type { Outside, Reply, Scope } from './thread.ts';

/** The process's side of one thread's `store` and `lock`. */
export interface Sharing extends Pick<Outside, 'get' | 'set' | 'lock' | 'unlock'> {
  /** Gives false if the scope has lost a lock, and so must make no call. */
  hasLocks: (scope: Scope) => Promise<boolean>;
  /** The scope's locks are not freed before this has ended, whatever becomes of the thread. */
  underLocks: <T>(scope: Scope, use: Promise<T>) => Promise<T>;
  /** Ends when each lock that is held now has been freed. */
  freed: () => Promise<unknown>;
  /** For a thread that has ended. */
  end: () => void;
}

interface Hold {
  lock: HeldLock;
  underWay: Set<Promise<unknown>>;
  finish: () => void;
  freed: Promise<void>;
}

export function createSharing(shared: Promise<Shared>, operations: Operations, secrets: Secrets): Sharing {
  const holds = new Map<number, Hold>();
  /** For each piece of locked work, until it returns: the value that it last saw under each key. */
  const seenBy = new Map<number, Map<string, string | undefined>>();
  let hasEnded = false;

  function underLocks<T>(scope: Scope, use: Promise<T>): Promise<T> {
    const under = scope.flatMap((id) => holds.get(id) ?? []);
    for (const { underWay } of under) underWay.add(use);
    return use.finally(() => {
      for (const { underWay } of under) underWay.delete(use);
    });
  }

  function reply<T>(scope: Scope, use: (tools: Shared) => Promise<T>): Promise<Reply<T>> {
    return underLocks(
      scope,
      operations.using(scope, () => shared.then(use)),
    ).then(
      (value) => ({ ok: true, value }),
      (error: unknown) => ({
        ok: false,
        problem: CONNECTOR.toolFailed({ problem: messageOf(error) }),
        isUnanswered: false,
      }),
    );
  }

  async function hasLocks(scope: Scope): Promise<boolean> {
    const locked = scope.filter((id) => seenBy.has(id));
    return (await Promise.all(locked.map(async (id) => holds.get(id)?.lock.renew()))).every(Boolean);
  }

  function see(scope: Scope, key: string, value: string | undefined): void {
    secrets.stored(value);
    for (const id of scope) seenBy.get(id)?.set(key, value);
  }

  /** Work that hangs loses its lock as a run loses its order: after ERP_TIMEOUT with no tool in use. */
  function hold(lock: HeldLock): number {
    let [id, finish] = [0, (): void => {}];
    const underWay = new Set<Promise<unknown>>();
    const working = operations.run(undefined, (operation) => {
      id = operation;
      return new Promise<Reply<void>>((resolve) => {
        finish = () => resolve({ ok: true, value: undefined });
      });
    });
    const freed = working.then(async () => {
      await Promise.allSettled(underWay);
      holds.delete(id);
      await lock.release();
    });
    holds.set(id, { lock, underWay, finish, freed });
    seenBy.set(id, new Map());
    if (hasEnded) finish();
    return id;
  }

  return {
    get: (scope, key) =>
      reply(scope, async (tools) => {
        const value = await tools.get(key);
        see(scope, key, value);
        return value;
      }),

    // A new token exists nowhere else, so it is kept even from a run that was given up on, and while Postgres is away.
    // Only what the lock's next holder has written outranks it.
    set: (scope, key, value) =>
      reply(scope, async (tools) => {
        secrets.stored(value);
        const seen = scope.flatMap((id) => seenBy.get(id) ?? []);
        if (!(await within(SECOND, hasLocks(scope)).catch(() => true))) {
          const current = await tools.get(key);
          if (!seen.some((values) => values.get(key) === current)) throw new Failure(CONNECTOR.lockLost());
        }
        await tools.set(key, value);
        see(scope, key, value);
      }),

    lock: (scope, name) =>
      reply(scope, async (tools) => {
        const lock = await tools.lock(name, () => !hasEnded && !operations.isGivenUp(scope));
        if (!lock) throw new Failure(CONNECTOR.lockBusy());
        return hold(lock);
      }),

    async unlock(scope, id) {
      const held = holds.get(id);
      seenBy.delete(id);
      held?.finish();
      await operations.using(scope, async () => held?.freed);
    },

    hasLocks,
    underLocks,
    freed: () => Promise.all([...holds.values()].map(({ freed }) => freed)),
    end() {
      hasEnded = true;
      for (const { finish } of holds.values()) finish();
    },
  };
}
