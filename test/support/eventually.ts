import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it neither throws nor gives false, and gives what it gave. */
export async function eventually(check, timeout = 40_000) {
  const giveUpAt = Date.now() + timeout;
  for (;;) {
    try {
      const result = await check();
      if (result !== false) return result;
      throw new Error(`Never became true: ${check}`);
    } catch (error) {
      if (Date.now() > giveUpAt) throw new Error(`Gave up waiting: ${error.message}`, { cause: error });
    }
    await sleep(40);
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
