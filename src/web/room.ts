/** A limit on what requests hold at once, such as bytes of their bodies. Those that do not fit wait in line. */
export interface Room {
  /** Gives the function that frees the amount, or nothing if the line is full or the wait was too long. */
  take: (amount: number) => Release | Promise<Release | undefined>;
}

/** Frees what is held, but for the amount to `keep`. */
type Release = (keep?: number) => void;

interface Waiter {
  amount: number;
  timer: NodeJS.Timeout;
  answer: (release: Release | undefined) => void;
}

export function createRoom(limits: { size: number; waiters: number; waitMs: number }): Room {
  const line: Waiter[] = [];
  let free = limits.size;

  function hold(amount: number): Release {
    free -= amount;
    let held = amount;
    return (keep = 0) => {
      free += held - keep;
      held = keep;
      while (line[0] && line[0].amount <= free) leave(line[0], hold(line[0].amount));
    };
  }

  function leave(waiter: Waiter, release?: Release): void {
    line.splice(line.indexOf(waiter), 1);
    clearTimeout(waiter.timer);
    waiter.answer(release);
  }

  function take(amount: number): ReturnType<Room['take']> {
    if (line.length === 0 && amount <= free) return hold(amount);
    if (line.length >= limits.waiters) return Promise.resolve(undefined);
    return new Promise((answer) => {
      const timer = setTimeout(() => leave(waiter), limits.waitMs);
      const waiter: Waiter = { amount, timer, answer };
      line.push(waiter);
    });
  }

  return { take };
}
