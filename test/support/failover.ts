import { Redis } from 'ioredis';
import { startPostgres, startRedis } from '../../sandbox/stores/stores.ts';
import { query } from './databases.ts';
import { eventually } from './eventually.ts';

/** Runs one command on a connection of its own. */
export async function redisCommand({ url }, ...command) {
  const redis = new Redis(url, { enableReadyCheck: false }).on('error', () => {});
  try {
    return await redis.call(...command);
  } finally {
    redis.disconnect();
  }
}

/** Promotes a real replica and makes the old primary follow it. Open connections stay on the old one. Gives the new one. */
export async function failOverRedis(primary, relay) {
  const replica = await startRedis({ replicaOf: primary.url });
  await eventually(async () =>
    (await redisCommand(replica, 'INFO', 'replication')).includes('master_link_status:up'),
  );
  await redisCommand(primary, 'CLIENT', 'PAUSE', '5000', 'WRITE');
  const offsetOf = async (store) =>
    Number(/master_repl_offset:(\d+)/.exec(await redisCommand(store, 'INFO', 'replication'))[1]);
  await eventually(async () => (await offsetOf(replica)) >= (await offsetOf(primary)));
  await redisCommand(replica, 'REPLICAOF', 'NO', 'ONE');
  await redisCommand(primary, 'REPLICAOF', '127.0.0.1', new URL(replica.url).port);
  relay.pointTo(replica.url);
  await redisCommand(primary, 'CLIENT', 'UNPAUSE');
  // So that it is still the primary after a restart.
  await redisCommand(replica, 'CONFIG', 'REWRITE');
  return replica;
}

/** Promotes a real replica that has caught up. With `isSilent`, the old primary vanishes without closing its connections. */
export async function failOverPostgres(primary, relay, { isSilent = true } = {}) {
  const replica = await startPostgres({ replicaOf: primary.url });
  await eventually(
    async () =>
      (await query(primary.url, "select from pg_stat_replication where state = 'streaming'")).length > 0,
  );
  if (isSilent) relay.silence();
  relay.pointTo(replica.url);
  // A clean stop sends the replica all that is left.
  await primary.stop();
  await query(replica.url, 'select pg_promote()');
  return replica;
}

/** As a provider does for maintenance or a full disk. Sessions that begin meanwhile stay read-only for life. */
export async function makeReadOnly({ url }) {
  const set = (value) =>
    query(
      `${url}?options=-c%20default_transaction_read_only%3Doff`,
      `alter database postgres set default_transaction_read_only = ${value}`,
    );
  await set('on');
  await query(url, "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'vigia'");
  return () => set('off');
}

/** For NODE_OPTIONS: the wall clock is an hour ahead, from the start or from SIGUSR2 on. SIGUSR2 also puts it right. */
export function clockAhead(fromStart = true) {
  const source = `
    const Real = Date;
    let ahead = ${fromStart ? 3_600_000 : 0};
    process.on('SIGUSR2', () => (ahead = 3600000 - ahead));
    globalThis.Date = new Proxy(Real, {
      construct: (_, args, target) => Reflect.construct(Real, args.length > 0 ? args : [Real.now() + ahead], target),
      get: (_, name) => (name === 'now' ? () => Real.now() + ahead : Real[name]),
    });`;
  return { NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(source)}` };
}
