const READERS = {
  string: (redis, key) => redis.get(key),
  hash: (redis, key) => redis.hgetall(key),
  list: (redis, key) => redis.lrange(key, 0, -1),
  set: (redis, key) => redis.smembers(key),
  zset: (redis, key) => redis.zrange(key, 0, -1),
  stream: (redis, key) => redis.xrange(key, '-', '+'),
  none: () => null,
};

/** Every row of every table and every key of Redis, as text, by where it lies. Bytes are decoded, since hex would hide them. */
export async function dumpOf(fleet) {
  const dump = {};
  for (const { tablename } of await fleet.sql(
    "select tablename from pg_tables where schemaname = 'public'",
  )) {
    const rows = await fleet.sql(`select * from "${tablename}"`);
    const decoded = rows.map((row) =>
      Object.values(row).map((value) => (Buffer.isBuffer(value) ? value.toString() : value)),
    );
    dump[tablename] = JSON.stringify(decoded);
  }
  const { redis } = fleet.ctx;
  for (const key of await redis.keys('*'))
    dump[`redis ${key}`] = JSON.stringify([key, await READERS[await redis.type(key)](redis, key)]);
  return dump;
}

/** Without case, accents, spaces or punctuation. */
const plain = (text) =>
  text
    .normalize('NFD')
    .replace(/[^a-z0-9",]/gi, '')
    .toLowerCase();

/** The places of a dump that hold any of these values, in whatever spelling. */
export function placesWith(dump, values) {
  return Object.keys(dump).filter((place) => {
    const text = plain(dump[place]);
    return values.some((value) => text.includes(plain(value)));
  });
}
