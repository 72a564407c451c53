import type { Redis } from 'ioredis';
import type { Context } from '../context.ts';
import { redisInfo, requireOwn } from '../redis.ts';
import { describeError } from '../text.ts';
import { blockSize, firstPlace, packEntries, readBlocks } from './blocks.ts';
import type { StoredEntry } from './entry.ts';
import { isBefore, KEYS, type Placed, readLoose, timeOf } from './keys.ts';

// The journal's half in Redis: adding entries, reading them, and what is known about the journal as a whole.

type Stores = Pick<Context, 'redis' | 'settings' | 'log'>;

// Every use of the journal begins with `append`, `readTip` or `readFacts`, so only they need `requireOwn`.

const APPEND = `
  for i = 2, #ARGV, 2 do
    if not redis.call('ZSCORE', KEYS[2], ARGV[i]) then
      local place = redis.call('XADD', KEYS[1], '*', ARGV[i], ARGV[i + 1])
      redis.call('ZADD', KEYS[2], string.match(place, '%d+'), ARGV[i])
      redis.call('HINCRBY', KEYS[3], 'looseBytes', #ARGV[i + 1])
    end
  end
  local isFull = tonumber(redis.call('HGET', KEYS[3], 'looseBytes') or 0) >= tonumber(ARGV[1])
  local mayPack = isFull and redis.call('SET', KEYS[4], '', 'NX', 'PX', 2000)
  return { redis.call('HGET', KEYS[3], 'epoch') or '', mayPack and 1 or 0 }`;

/** Adds the entries that are not among the latest already. Gives the epoch in which it did. */
export async function append(
  ctx: Stores,
  entries: readonly Pick<StoredEntry, 'id' | 'entry'>[],
): Promise<string> {
  requireOwn(ctx.redis);
  const keys = [KEYS.loose, KEYS.ids, KEYS.facts, KEYS.packing];
  const values = [blockSize(ctx.settings), ...entries.flatMap(({ id, entry }) => [id, entry])];
  const [epoch, mayPack] = (await ctx.redis.call('EVAL', [APPEND, keys.length, ...keys, ...values])) as [
    string,
    number,
  ];
  if (mayPack)
    packEntries(ctx).catch((error) =>
      ctx.log.warn({ reason: describeError(error) }, 'could not pack the journal'),
    );
  return epoch;
}

/** The journal's end at one moment. */
export interface Tip {
  epoch: string;
  /** Of its newest entries. */
  ids: string[];
}

// Entries reach Redis in nearly the order of their commits, so a lost one is among the last few.
const TIP = "return { redis.call('HGET', KEYS[2], 'epoch') or '', redis.call('ZREVRANGE', KEYS[1], 0, 15) }";

export async function readTip({ redis }: Pick<Context, 'redis'>): Promise<Tip> {
  requireOwn(redis);
  const [epoch, ids] = (await redis.eval(TIP, 2, KEYS.ids, KEYS.facts)) as [string, string[]];
  return { epoch, ids };
}

/** A claim that began before this, and reaches the journal after it, makes no call: a replay may have missed it. */
export async function beginEpoch({ redis }: Stores): Promise<void> {
  await redis.hincrby(KEYS.facts, 'epoch', 1);
}

interface Page {
  entries: Placed[];
  /** Whether the journal still has the place that the page comes after. If not, entries may be missing in between. */
  followsOn: boolean;
}

/** Each page after a place, to the journal's end. The last one is empty. */
export async function* pagesAfter({ redis }: Pick<Context, 'redis'>, first: string): AsyncGenerator<Page> {
  for (let place: string | undefined = first; place; ) {
    const page: Page = await readPage(redis, place);
    yield page;
    place = page.entries.at(-1)?.place;
  }
}

export async function hasPlace({ redis }: Pick<Context, 'redis'>, place: string): Promise<boolean> {
  return (await readPage(redis, place)).followsOn;
}

async function readPage(redis: Redis, after: string): Promise<Page> {
  // In this order, since packing moves entries from the one to the other.
  const loose = await readLoose(redis, after);
  const { packed, isLast } = await readBlocks(redis, after);
  const lastPacked = packed.at(-1)?.place ?? '0-0';
  const all = [...packed, ...(isLast ? loose.filter(({ place }) => isBefore(lastPacked, place)) : [])];
  return {
    entries: all.filter(({ place }) => isBefore(after, place)),
    followsOn: all.some(({ place }) => place === after),
  };
}

export interface JournalFacts {
  /** The place from which the journal has no hole. An emptied Redis has none. */
  since: string | undefined;
  /** Whether this run of the Redis server has been checked against Postgres. A new one may have lost its last writes. */
  isRunChecked: boolean;
  run: string;
  /** When a process last dealt with a sign of a rewind, in this run and with no hole since. */
  caughtUpAt: Date | undefined;
  /** By Redis's clock, as places are. */
  now: Date;
}

export async function readFacts({ redis }: Pick<Context, 'redis'>): Promise<JournalFacts> {
  requireOwn(redis);
  const [facts, run = '', [seconds]] = await Promise.all([
    redis.hgetall(KEYS.facts),
    redisInfo(redis, 'run_id'),
    redis.time(),
  ]);
  const isSignKnown = facts.caughtUpAt && facts.caughtUpIn === `${run} ${facts.since}`;
  return {
    since: facts.since,
    isRunChecked: !run || facts.run === run,
    run,
    caughtUpAt: isSignKnown ? new Date(Number(facts.caughtUpAt)) : undefined,
    now: new Date(Number(seconds) * 1000),
  };
}

export async function noteRunChecked({ redis }: Stores, { run }: JournalFacts): Promise<void> {
  await redis.hset(KEYS.facts, { run });
}

export async function noteCaughtUp({ redis }: Stores, { run, since, now }: JournalFacts): Promise<void> {
  await redis.hset(KEYS.facts, { run, caughtUpAt: now.getTime(), caughtUpIn: `${run} ${since}` });
}

// A mark is an entry with no id. It only gives the database a place to point at.
const BEGIN = `
  local since = redis.call('HGET', KEYS[2], 'since') or ''
  if since == ARGV[1] then
    since = redis.call('XADD', KEYS[1], '*', '', '')
    redis.call('HSET', KEYS[2], 'since', since)
  end
  return since`;

/** Says that the journal is whole only from now on, unless another process has just done so. Gives that place. */
export async function beginAnew({ redis }: Stores, { since = '' }: JournalFacts): Promise<string> {
  return (await redis.eval(BEGIN, 2, KEYS.loose, KEYS.facts, since)) as string;
}

/** Once an hour. Without this, a quiet journal would never be packed, nor its old entries dropped. */
export async function tidyJournal(ctx: Stores): Promise<void> {
  if (!(await ctx.redis.set(KEYS.tidied, '', 'EX', 3600, 'NX'))) return;
  await packEntries(ctx);
  await ctx.redis.xadd(KEYS.loose, '*', '', '');
}

/** From when a copy of the database can be made good. Null if from no time yet. */
export async function readReach({ redis }: Pick<Context, 'redis'>): Promise<Date | null> {
  const [since, first] = await Promise.all([redis.hget(KEYS.facts, 'since'), firstPlace(redis)]);
  return since && first ? timeOf(isBefore(since, first) ? first : since) : null;
}
