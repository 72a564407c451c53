import { randomBytes } from 'node:crypto';
import { test as base, describe, expect } from 'vitest';
import { startRedis } from '../../sandbox/stores/stores.ts';
import { packEntries } from '../../src/platform/journal/blocks.ts';
import { encode } from '../../src/platform/journal/entry.ts';
import { KEYS } from '../../src/platform/journal/keys.ts';
import {
  append,
  beginAnew,
  pagesAfter,
  readFacts,
  readReach,
  tidyJournal,
} from '../../src/platform/journal/stream.ts';
import { createLog } from '../../src/platform/log.ts';
import { connectRedis } from '../../src/platform/redis.ts';
import { DAY } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { times } from '../support/fixtures.ts';
import { journalMemory } from '../support/journal.ts';

const MIB = 2 ** 20;

/** A Redis, with as much of a context as the journal needs. */
const test = base.extend({
  async stores({ onTestFinished }, use) {
    const [server, log] = [await startRedis(), createLog('silent')];
    const redis = await connectRedis({ url: server.url }, log);
    onTestFinished(() => server.remove().finally(() => redis.disconnect()));
    await use({ redis, log, settings: { redis: {} } });
  },
});

/** Random data, which packing cannot shrink much. */
const entriesOf = (count, bytes) =>
  times(count, () =>
    encode({ kind: 'stock', subject: 'MOD', at: new Date(), data: randomBytes(bytes).toString('base64') }),
  );

const packingEnds = ({ redis }) => eventually(async () => (await redis.exists(KEYS.packing)) === 0);

async function readAfter(stores, place) {
  const pages = [];
  for await (const page of pagesAfter(stores, place)) pages.push(page);
  return {
    ids: pages.flatMap(({ entries }) => entries.map(({ id }) => id).filter(Boolean)),
    isWhole: pages.every(({ followsOn }) => followsOn),
  };
}

describe('the journal in Redis', () => {
  test.for([
    ['JOURNAL_LIMIT_MB', MIB, 0, MIB],
    ["a quarter of Redis's memory, with no limit set", undefined, 8 * MIB, 2 * MIB],
    ["half of Redis's memory, whatever the limit", 100 * MIB, 8 * MIB, 4 * MIB],
  ])('keeps to %s, and drops its oldest entries', async ([, journalBytes, maxmemory, limit], { stores }) => {
    const { redis } = stores;
    stores.settings.redis.journalBytes = journalBytes;
    await redis.config('SET', 'maxmemory', maxmemory);
    const since = await beginAnew(stores, {});
    const began = await readReach(stores);
    const [added, sizes] = [[], []];
    while (added.length * 600 < 1.5 * limit) {
      const entries = entriesOf(50, 600);
      await append(stores, entries);
      await packingEnds(stores);
      added.push(...entries.map(({ id }) => id));
      sizes.push(await journalMemory(redis));
    }

    expect(Math.max(...sizes)).toBeLessThan(limit);
    expect(sizes.at(-1)).toBeGreaterThan(limit / 2);
    const { ids, isWhole } = await readAfter(stores, since);
    expect([isWhole, ids]).toEqual([false, added.slice(-ids.length)]);
    expect((await readReach(stores)).getTime()).toBeGreaterThan(began.getTime());
  });

  test('keeps eight days, though nothing is added', async ({ stores }) => {
    const { redis } = stores;
    const now = Date.now();
    const placeAt = (days) => `${now - days * DAY}-0`;
    await redis.hset(KEYS.facts, { since: placeAt(10) });
    // Redis's clock cannot be moved, so these get their places by hand. The first two are packed when they are long past.
    for (const days of [10, 8.5, 7.5]) {
      await packEntries(stores);
      await redis.xadd(KEYS.loose, placeAt(days), `${days} days old`, '{}');
    }
    await tidyJournal(stores);
    expect((await readAfter(stores, '0-0')).ids).toEqual(['7.5 days old']);
    expect(await readReach(stores)).toEqual(new Date(now - 7.5 * DAY));
  });

  test('gives each entry once and in order, though it was added twice and packed meanwhile', async ({
    stores,
  }) => {
    const since = await beginAnew(stores, {});
    const batches = times(30, () => entriesOf(100, 600));
    for (const [index, entries] of batches.entries()) {
      await append(stores, [...(batches[index - 1] ?? []), ...entries]);
      const { ids, isWhole } = await readAfter(stores, since);
      expect([isWhole, ids.length]).toEqual([true, 100 * (index + 1)]);
    }
    expect(await stores.redis.xlen(KEYS.blocks)).toBeGreaterThan(3);
    expect((await readAfter(stores, since)).ids).toEqual(batches.flat().map(({ id }) => id));
  });

  test('reaches nowhere once it is emptied, and then back to when the first process began it anew', async ({
    stores,
  }) => {
    await beginAnew(stores, {});
    await stores.redis.flushall();
    await append(stores, entriesOf(1, 10));
    expect(await readReach(stores)).toBeNull();
    const facts = await readFacts(stores);
    const [first, second] = [await beginAnew(stores, facts), await beginAnew(stores, facts)];
    expect([second, await readReach(stores)]).toEqual([first, new Date(Number.parseInt(first, 10))]);
  });
});
