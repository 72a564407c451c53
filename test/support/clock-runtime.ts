import { openRuntime } from '../../src/calls/runtime.ts';

/** The same SQL, with the time of `clock` wherever it asks Postgres for the time. */
export const onClock = (text, clock) =>
  text.replaceAll('now()', () => `('${clock.now().toISOString()}'::timestamptz)`);

/**
 * One process's runtime. Its time is the clock's, its jobs go to the agenda, and its use of the stores is watched.
 * It takes `db`, if there is one, in place of its own pool, and leaves that open.
 */
export async function openClockRuntime(wiring, { db, ...options }, { clock, activity, agenda }) {
  const ctx = await openRuntime(wiring, { ...options, poolSize: 4, now: clock.now, sleep: clock.sleep });
  Object.assign(ctx, { db: db ?? ctx.db, nudge: agenda.add, addNudges: agenda.add });
  for (const [queue, real] of Object.entries(ctx.queues)) {
    const [pause, resume] = [real.pause.bind(real), real.resume.bind(real)];
    real.add = (name, data) => agenda.add([{ queue, name, data }]);
    real.pause = () => pause().then(() => agenda.pause(queue));
    real.resume = () => resume().then(() => agenda.resume(queue));
  }
  watchPostgres(ctx.db, clock, activity);
  watchRedis(ctx.redis, clock, activity);
  return ctx;
}

function watchPostgres(db, clock, { track }) {
  const executor = db.getExecutor();
  // The class's own method, since an earlier fleet may have watched this pool.
  const provide = Object.getPrototypeOf(executor).provideConnection.bind(executor);
  const withClock = (connection) => ({
    executeQuery: (query) => connection.executeQuery({ ...query, sql: onClock(query.sql, clock) }),
  });
  executor.provideConnection = (use) => track(provide((connection) => use(withClock(connection))));
}

function watchRedis(redis, clock, { track }) {
  const [sendCommand, set] = [redis.sendCommand.bind(redis), redis.set.bind(redis)];
  redis.sendCommand = (command, stream) => {
    track(command.promise).catch(() => {});
    return sendCommand(command, stream);
  };

  // A key with a time to live expires by the fleet's clock.
  const expiries = new Map();
  redis.set = (key, value, ...rest) => {
    expiries.get(key)?.();
    if (rest[0] !== 'PX') return set(key, value, ...rest);
    expiries.set(
      key,
      clock.at(clock.time() + rest[1], () => redis.del(key).catch(() => {})),
    );
    return set(key, value, ...rest.slice(2));
  };
}
