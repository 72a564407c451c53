const CHECK_EVERY = 10_000;

/**
 * Stands for the journal's two halves. An entry is committed in Postgres, and is then appended to Redis by its
 * worker, or else by the next check. `world.recover` puts back the entries that Redis has and Postgres lacks.
 */
export function createJournal(world) {
  const { product, clock } = world;
  // In Postgres: every entry's id, and the entries that are not known to be in Redis.
  let [known, waiting] = [new Set(), new Map()];
  const stream = new Map();
  let [epoch, hasHole, isBehind, isCheckPlanned, hasCopy] = [0, false, false, false, false];
  let recovering;

  function planCheck() {
    if (isCheckPlanned) return;
    isCheckPlanned = true;
    clock.at((Math.floor(clock.time() / CHECK_EVERY) + 1) * CHECK_EVERY, async () => {
      isCheckPlanned = false;
      await caughtUp();
      if (waiting.size > 0 && world.counts.rewinds > 0) world.reach('the check appends what a worker left');
      append([...waiting.values()]);
    });
  }

  function commit(stored) {
    known.add(stored.id);
    waiting.set(stored.id, stored);
    planCheck();
    return stored;
  }

  /** Gives the epoch in which it did. */
  function append(entries) {
    for (const { id, entry } of entries) {
      waiting.delete(id);
      stream.set(id, entry);
      // Its worker slept through a rewind.
      if (!known.has(id)) fallBehind();
    }
    return epoch;
  }

  function fallBehind() {
    isBehind = true;
    planCheck();
  }

  async function recover() {
    const lost = [...stream].filter(([id]) => !known.has(id));
    for (const [id] of lost) known.add(id);
    epoch++;
    const entries = lost.map(([, text]) => product.decode(text));
    await world.recover(entries, hasHole).catch((error) => world.fail(`recovery failed: ${error.stack}`));
    [hasHole, isBehind, recovering] = [false, false, undefined];
  }

  /** Every write waits for this. Reads do not, and so may see the copy as it was. */
  async function caughtUp() {
    if (!isBehind) return;
    recovering ??= recover();
    await recovering;
  }

  /** Takes a copy of Postgres's half. The function that it gives goes back to it. */
  function copy() {
    const kept = [new Set(known), new Map(waiting)];
    hasCopy = true;
    return (keepsRedis) => {
      [known, waiting] = kept;
      if (!keepsRedis) stream.clear();
      hasHole ||= !keepsRedis;
      fallBehind();
    };
  }

  return {
    /** No replay reads an entry from before the first copy or from the calm, so the rows spare the time of making those. */
    isNeeded: () => hasCopy && !world.isCalm(),
    commit,
    append,
    caughtUp,
    copy,
    epoch: () => epoch,
    isBehind: () => isBehind,
    waitingAbout: (subjects) => [...waiting.values()].filter(({ about }) => subjects.includes(about)),
  };
}
