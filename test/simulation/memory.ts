// Stands for Postgres and Redis. Each operation is atomic, as its statement is, and applies the real rules.

const MINUTE = 60_000;

/** One wing's rows. `onChange` hears of each row that was written. */
export function createRows({ settings, clock }, { keyOf, applyRule, writtenAt, onChange }) {
  const rows = new Map();
  const confirmed = new Map();

  function change(key, rule) {
    const before = rows.get(key);
    if (!before) return undefined;
    const after = applyRule({ ...before, steps: [], incidents: [] }, rule, { settings, now: clock.now() });
    rows.set(key, after);
    if (writtenAt(after)) confirmed.set(key, writtenAt(after));
    else confirmed.delete(key);
    onChange(before, after);
    return after;
  }

  function newestWrittenBy(time) {
    let newest;
    for (const record of confirmed.values()) {
      if (record.writtenAt <= time && !(newest?.writtenAt >= record.writtenAt)) newest = record;
    }
    return newest;
  }

  /** Takes a copy. The function that it gives goes back to it, and applies `mark` as the noticing does. */
  function copy() {
    const [kept, keptConfirmed] = [[...rows], [...confirmed]];
    return (mark) => {
      rows.clear();
      confirmed.clear();
      for (const [key, row] of kept) rows.set(key, mark(row));
      for (const [key, record] of keptConfirmed) confirmed.set(key, record);
      for (const [key] of kept) change(key, (row) => row);
    };
  }

  return { rows, keyOf, change, newestWrittenBy, copy };
}

export function createBreakers({ product, clock }) {
  const breakers = new Map();
  const BLANK = {
    held: false,
    unanswered: 0,
    slowed: false,
    pausedUntil: null,
    failingSince: null,
    failedAt: null,
  };
  const read = (name) => breakers.get(name) ?? BLANK;
  const patch = (name, fields) => breakers.set(name, { ...read(name), ...fields });
  return {
    read,
    patch,
    flowOf: (name) => product.flowOf(read(name), clock.now()),
    note(spec, news) {
      const after = product.afterNews(read(spec.name), news, spec, clock.now());
      const isReported = news.kind !== 'answered' && (after.isReported || product.callsForCase(after, news));
      patch(spec.name, { ...after, isReported });
    },
  };
}

/**
 * The engine as one job sees it. Before and after everything that it does, the job may be delayed,
 * frozen for minutes, or killed.
 */
export function engineFor(world, table) {
  const { settings, clock, random, breakers, controls, network } = world;

  async function step() {
    const roll = world.isCalm() ? 1 : random();
    if (roll < 0.004) {
      world.counts.kills++;
      await new Promise(() => {});
    }
    if (roll < 0.008) world.counts.freezes++;
    await clock.sleep(roll < 0.008 ? 25 * MINUTE * random() ** 3 : 20 * random());
  }

  const stepped =
    (operation) =>
    async (...args) => {
      await step();
      const result = operation(...args);
      await step();
      return result;
    };

  return {
    settings,
    now: clock.now,
    log: {
      debug: (fields) => world.fail(`an early question failed: ${fields.reason}`),
      warn: (fields) => world.fail(`the engine warned: ${fields.err}`),
    },
    rows: {
      find: stepped((key, onlyIf) => (!onlyIf || onlyIf() ? table.rows.get(key) : undefined)),
      change: stepped((seen, rule) => table.change(table.keyOf(seen), rule)),
      changeIf: stepped((onlyIf, seen, rule) =>
        onlyIf() ? table.change(table.keyOf(seen), rule) : undefined,
      ),
      claim: stepped((onlyIf, seen, rule) => (onlyIf() ? table.change(table.keyOf(seen), rule) : undefined)),
      newestWrittenBy: stepped(table.newestWrittenBy),
    },
    breaker(spec) {
      const flowIs =
        (...flows) =>
        () =>
        () =>
          flows.includes(breakers.flowOf(spec.name));
      return {
        mayCall: flowIs('open', 'probing'),
        staysOpen: flowIs('open'),
        staysUnheld: flowIs('open', 'probing', 'paused'),
        isHealthy: () => () =>
          breakers.read(spec.name).unanswered === 0 && !breakers.read(spec.name).isReported,
        takeProbe: stepped((pausedUntil) => {
          const isFree = breakers.flowOf(spec.name) === 'probing';
          if (isFree) breakers.patch(spec.name, { pausedUntil });
          return isFree;
        }),
        returnProbe: stepped((until) => {
          if (breakers.read(spec.name).pausedUntil === until)
            breakers.patch(spec.name, { pausedUntil: null });
        }),
        note: stepped((news) => breakers.note(spec, news)),
      };
    },
    controls: {
      recall: stepped((system) =>
        controls.get(system)?.until > clock.time() ? controls.get(system).checked : null,
      ),
      remember: stepped((system, checked, ms) => controls.set(system, { checked, until: clock.time() + ms })),
    },
    outlasts: (work, ms) => Promise.race([work.then(() => false), clock.sleep(ms).then(() => true)]),
    logCall: stepped((call) => world.logged.push(call)),
    async takeSlot({ timeout }) {
      await step();
      const deadline = { writeBy: clock.time() + timeout / 2, endBy: clock.time() + timeout };
      async function call(request) {
        await step();
        const outcome = await network(request, deadline);
        await step();
        return outcome;
      }
      return { call, cancel() {} };
    },
  };
}
