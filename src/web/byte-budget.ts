/** A limit on the bytes of request bodies in memory. */
export interface ByteBudget {
  /** Gives the function that frees them, or nothing if they did not come free in time. */
  take: (bytes: number) => Release | Promise<Release | undefined>;
}

/** Frees what is held, but for the bytes to `keep`. */
export type Release = (keep?: number) => void;

export function createByteBudget(limits: { bytes: number; waiters: number; waitMs: number }): ByteBudget {
  const waiters = new Set<{ bytes: number; admit: (release: Release) => void }>();
  let free = limits.bytes;

  function hold(bytes: number): Release {
    free -= bytes;
    let held = bytes;
    return (keep = 0) => {
      free += held - keep;
      held = keep;
      for (const waiter of waiters) {
        if (waiter.bytes > free) break;
        waiters.delete(waiter);
        waiter.admit(hold(waiter.bytes));
      }
    };
  }

  function take(bytes: number): ReturnType<ByteBudget['take']> {
    if (waiters.size === 0 && bytes <= free) return hold(bytes);
    return new Promise((resolve) => {
      if (waiters.size >= limits.waiters) return resolve(undefined);
      const timer = setTimeout(() => waiters.delete(waiter) && resolve(undefined), limits.waitMs);
      const waiter = {
        bytes,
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
