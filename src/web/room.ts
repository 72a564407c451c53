/** A limit on what requests hold at once, such as bytes of their bodies. Those that do not fit wait in line. */
export interface Room {
  /** Gives the function that frees the amount, or nothing if it did not come free in time. */
  take: (amount: number) => Release | Promise<Release | undefined>;
}

/** Frees what is held, but for the amount to `keep`. */
export type Release = (keep?: number) => void;

export function createRoom(limits: { size: number; waiters: number; waitMs: number }): Room {
  const waiters = new Set<{ amount: number; admit: (release: Release) => void }>();
  let free = limits.size;

  function hold(amount: number): Release {
    free -= amount;
    let held = amount;
    return (keep = 0) => {
      free += held - keep;
      held = keep;
      for (const waiter of waiters) {
        if (waiter.amount > free) break;
        waiters.delete(waiter);
        waiter.admit(hold(waiter.amount));
      }
    };
  }

  function take(amount: number): ReturnType<Room['take']> {
    if (waiters.size === 0 && amount <= free) return hold(amount);
    return new Promise((resolve) => {
      if (waiters.size >= limits.waiters) return resolve(undefined);
      const timer = setTimeout(() => waiters.delete(waiter) && resolve(undefined), limits.waitMs);
      const waiter = {
        amount,
        admit(release: Release): void {
          clearTimeout(timer);
          resolve(release);
        },
      };
      waiters.add(waiter);
    });
  }

  return { take };
}
