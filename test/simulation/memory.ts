// Stands for Postgres and Redis. Each operation is atomic, as its statement is, and applies the real rules.

const MINUTE = 60_000;

/** Takes a copy of a map whose values never change in place. The function that it gives goes back to it. */
export function copyOf(map) {
  const kept = [...map];
  return () => {
    map.clear();
    for (const [key, value] of kept) map.set(key, value);
  };
}

/**
 * One wing's rows. `table` is the product's own account of them. `onChange` hears of each row that was written,
 * and `asRead` adds what is read with a row.
 */
export function createRows(world, { table, writtenAt, onChange, planJobs, asRead = (row) => row }) {
  const { product, settings, clock, journal } = world;
  const [rows, confirmed] = [new Map(), new Map()];
  const keyOf = (row) => row[table.key];

  function put(row) {
    rows.set(keyOf(row), { ...row, steps: [], incidents: [] });
    if (writtenAt(row)) confirmed.set(keyOf(row), writtenAt(row));
    else confirmed.delete(keyOf(row));
  }

  /** Gives the row, and the entries that are yet to be appended. */
  function commit(key, rule, applyRule = table.applyRule) {
    if (!rows.has(key)) return { entries: [] };
    const [before, now] = [asRead(rows.get(key)), clock.now()];
    const after = applyRule(before, rule, { settings, now });
    const isDecision = journal.isNeeded() && product.isDecision(table, { before, after });
    const row = isDecision ? { ...after, journalNumber: after.journalNumber + 1 } : after;
    const entries = isDecision ? [journal.commit(product.encode(product.entryOf(table, row, now)))] : [];
    put(row);
    onChange(before, row);
    planJobs(row);
    return { row, entries };
  }

  /** Whoever waits for this is told of the change only once it is in the journal, as an operator or the shop is. */
  async function change(key, rule) {
    await journal.caughtUp();
    const { row, entries } = commit(key, rule);
    journal.append(entries);
    return row;
  }

  /** The same by a worker, which may be killed or frozen between its commit and its append. */
  async function changeByWorker(key, rule, { onlyIf = () => true, isClaim = false } = {}) {
    await journal.caughtUp();
    const epoch = journal.epoch();
    const { row, entries } = onlyIf() ? commit(key, rule) : { entries: [] };
    if (entries.length > 0) await world.afterCommit(isClaim);
    await stepIn(world);
    const isJournaled = journal.append(entries) === epoch;
    if (row && isClaim && !isJournaled) world.reach('a claim is from an earlier epoch');
    return row && { row, isJournaled };
  }

  function newestWrittenBy(time) {
    let newest;
    for (const record of confirmed.values()) {
      if (record.writtenAt <= time && !(newest?.writtenAt >= record.writtenAt)) newest = record;
    }
    return newest;
  }

  const read = (key) => rows.get(key) && asRead(rows.get(key));
  const copies = () => [copyOf(rows), copyOf(confirmed)];
  return { table, rows, keyOf, read, put, commit, change, changeByWorker, planJobs, newestWrittenBy, copies };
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

/** A point at which a job may be delayed, frozen for minutes, or killed. */
export async function stepIn({ clock, random, counts, isCalm }) {
  const roll = isCalm() ? 1 : random();
  if (roll < 0.004) {
    counts.kills++;
    await new Promise(() => {});
  }
  if (roll < 0.008) counts.freezes++;
  await clock.sleep(roll < 0.008 ? 25 * MINUTE * random() ** 3 : 20 * random());
}

/** The engine as one job sees it. There is a step before and after everything that it does. */
export function engineFor(world, table) {
  const { settings, clock, breakers, controls, network } = world;
  const step = () => stepIn(world);

  async function write(seen, rule, options) {
    await step();
    return table.changeByWorker(table.keyOf(seen), rule, options);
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
      find: stepped((key, onlyIf) => (!onlyIf || onlyIf() ? table.read(key) : undefined)),
      change: async (seen, rule) => (await write(seen, rule))?.row,
      changeIf: async (onlyIf, seen, rule) => (await write(seen, rule, { onlyIf }))?.row,
      claim: (onlyIf, seen, rule) => write(seen, rule, { onlyIf, isClaim: true }),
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
    inTurn: (_, claim) => claim(),
    outlasts: (work, ms) => Promise.race([work.then(() => false), clock.sleep(ms).then(() => true)]),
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
