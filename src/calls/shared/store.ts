import { sql } from 'kysely';
import type { Context } from '../../platform/context.ts';
import { persistently } from '../../platform/db/transaction.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { type Connection, requireOwn } from '../../platform/redis.ts';
import { SECOND, within } from '../../platform/time.ts';
import { CALL } from '../messages.ts';

// A connector's store. A refresh token that changes with each use exists nowhere else, and an older one is worthless.
// So each value lies in both Postgres and Redis, the newer copy counts, and reading it mends the other. It thus
// outlives a restore of the database, or the loss of Redis. The journal is not used, since it holds no secret.

export type Stores = Pick<Context, 'db' | 'redis' | 'now' | 'log'>;

interface Copy {
  /** Milliseconds, and always above the version that it replaces. */
  version: number;
  /** As JSON, in which any string is text that both stores take. */
  value: string;
}

const HASH = 'vigia:connector-store';

// Redis must never fill up. With the largest values this is 16 MB.
const MAX_KEYS = 1000;

const PUT_IF_NEWER = `local held = redis.call('HGET', KEYS[1], ARGV[1])
if not held or tonumber(string.match(held, '^%d+')) < tonumber(ARGV[2]) then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2] .. ' ' .. ARGV[3])
end`;

/** Another deployment's Redis holds that one's login, which must be neither used nor replaced. */
async function inOwn<T>(redis: Connection, command: () => Promise<T>): Promise<T> {
  requireOwn(redis);
  return command();
}

function readCopies({ db, redis }: Stores, key: string): Promise<Copy | undefined>[] {
  return [
    sql<Copy>`select version, value from connector_store where key = ${key}`
      .execute(db)
      .then(({ rows }) => rows[0]),
    inOwn(redis, () => redis.hget(HASH, key)).then((held) => {
      const [, version, value] = /^(\d+) (.*)$/s.exec(held ?? '') ?? [];
      return value === undefined ? undefined : { version: Number(version), value };
    }),
  ];
}

/** A write that arrives late, or twice, changes nothing. */
function writeCopies({ db, redis }: Stores, key: string, { version, value }: Copy): Promise<unknown>[] {
  return [
    sql`insert into connector_store (key, version, value) values (${key}, ${version}, ${value})
      on conflict (key) do update set version = excluded.version, value = excluded.value
      where connector_store.version < excluded.version`.execute(db),
    inOwn(redis, () => redis.eval(PUT_IF_NEWER, 1, HASH, key, version, value)),
  ];
}

const newestOf = (copies: (Copy | undefined)[]): Copy | undefined =>
  copies.toSorted((a, b) => (b?.version ?? 0) - (a?.version ?? 0))[0];

/** Throws unless both stores answer, since the one that is away may have the newer value. */
export async function getStored(stores: Stores, key: string): Promise<string | undefined> {
  const copies = await Promise.all(readCopies(stores, key));
  const newest = newestOf(copies);
  if (!newest) return undefined;
  if (copies.some((copy) => copy?.version !== newest.version))
    await Promise.allSettled(writeCopies(stores, key, newest));
  return JSON.parse(newest.value) as string;
}

/** One store is enough. While neither takes the value, it keeps trying. */
export async function setStored(stores: Stores, key: string, value: string): Promise<void> {
  const briefly = <T>(read: Promise<T>): Promise<T | undefined> =>
    within(SECOND, read).catch(() => undefined);
  const last = newestOf(await Promise.all(readCopies(stores, key).map(briefly)));
  if (!last && ((await briefly(stores.redis.hlen(HASH))) ?? 0) >= MAX_KEYS)
    throw new Failure(CALL.storeFull({ limit: MAX_KEYS }));

  const copy = {
    version: Math.max(stores.now().getTime(), (last?.version ?? 0) + 1),
    value: JSON.stringify(value),
  };
  await persistently(stores.log, async () => {
    const writes = writeCopies(stores, key, copy);
    // The error itself quotes the command, and so the value.
    await Promise.any(writes).catch((error: unknown) => Promise.reject(new Failure(messageOf(error))));
    await briefly(Promise.allSettled(writes));
  });
}
