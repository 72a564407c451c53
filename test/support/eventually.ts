import { setTimeout as sleep } from 'node:timers/promises';

const SHORTEST_PAUSE = 40;

// Checking at the shortest pause costs more CPU than the fleet that is checked, so a test's long wait slows down.
// Benchmarks time their waits, and the shop in chaos is meant to press.
const LONGEST_PAUSE = process.env.VITEST ? 250 : SHORTEST_PAUSE;

/** Runs a check once. Gives its `result`, or an `error` if it threw or gave false. */
export async function attempt(check) {
  try {
    const result = await check();
    return result === false ? { error: new Error(`Never became true: ${check}`) } : { result };
  } catch (error) {
    return { error };
  }
}

/** Repeats a check, in real time, until it neither throws nor gives false, and gives what it gave. */
export async function eventually(check, timeout = 40_000) {
  const giveUpAt = Date.now() + timeout;
  for (let pause = SHORTEST_PAUSE; ; pause = Math.min(1.25 * pause, LONGEST_PAUSE)) {
    const { result, error } = await attempt(check);
    if (!error) return result;
    if (Date.now() > giveUpAt) throw new Error(`Gave up waiting: ${error.message}`, { cause: error });
    await sleep(pause);
  }
}

/** A promise that the test settles, for holding a simulated request at a chosen point. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
