import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Settings } from './config/settings.ts';
import type { Database } from './db/database.ts';
import { Failure, STORE } from './failure.ts';
import type { Message } from './message.ts';
import { type Connection, unsupportedRedis } from './redis.ts';
import { SECOND } from './time.ts';

// A Redis database belongs to one Postgres database. Two that shared it would take each other's jobs and spooled webhooks,
// and each would replay the other's journal as if it were a gap of its own.
//
// A database with another origin is never let in. One with the same origin is the owner if it is on the owner's running
// server or at one of its addresses, as after a restart, a failover or a restore in place. Otherwise it is a copy, and only
// time tells a move from a staging copy: it takes over if the owner's lease runs out, and is refused for good if the
// owner renews it.

const OWNER_KEY = 'vigia:owner';

interface Stores {
  db: Database;
  redis: Connection;
  settings: Settings;
}

/** `waits` is a copy, while the owner's lease lasts. `owner` is the address of the owner's Postgres. */
type Verdict = [standing: 'owns' | 'waits' | 'refused', owner: string];

// A Redis that is full refuses the writes, and its owner must still be able to make room.
const CLAIM = `
  local origin, server, address, lease = unpack(ARGV)
  local function get(field) return redis.call('HGET', KEYS[1], field) end
  local function write(command, ...) if lease ~= '' then redis.pcall(command, KEYS[1], ...) end end
  local time, owner = redis.call('TIME'), get('address')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  if owner and get('origin') ~= origin then return { 'refused', owner } end
  if owner and get('server') ~= server and not get('at ' .. address) then
    local ends = get('ends')
    if (get('seen by ' .. address) or ends) ~= ends then return { 'refused', owner } end
    if now < tonumber(ends) then
      write('HSET', 'seen by ' .. address, ends)
      return { 'waits', owner }
    end
    write('DEL')
  end
  write('HSET', 'origin', origin, 'server', server, 'address', address, 'at ' .. address, '', 'ends', now + (tonumber(lease) or 0))
  return { 'owns', address }`;

/** With no `lease` it changes nothing. A Postgres that takes no writes, such as a replica, gets no verdict. */
async function askOwner({ db, redis, settings }: Stores, lease?: number): Promise<Verdict | undefined> {
  // The origin is the time of the first migration, which every backup of every release has.
  const { rows } = await sql<{ origin: string; server: string }>`
    select timestamp as origin,
      concat_ws(' ', extract(epoch from pg_postmaster_start_time()), current_database(), current_schema()) as server
    from kysely_migration where current_setting('transaction_read_only') = 'off' order by name limit 1`.execute(
    db,
  );
  if (!rows[0]) return undefined;
  const { username, host, pathname } = new URL(settings.database.url);
  const values = [rows[0].origin, rows[0].server, `${username}@${host}${pathname}`, lease ?? ''];
  return (await redis.eval(CLAIM, 1, OWNER_KEY, ...values)) as Verdict;
}

function doubtOf([standing, owner]: Verdict): Message | undefined {
  if (standing === 'owns') return undefined;
  return standing === 'waits' ? STORE.ownerMayRun({ owner }) : STORE.redisTaken({ owner });
}

/** The connection's `doubt`, for a command that claims nothing. */
export async function readDoubt(stores: Stores): Promise<Message | undefined> {
  const verdict = await askOwner(stores);
  return verdict && doubtOf(verdict);
}

export interface Ownership {
  /** Claims Redis or renews the lease, and sets the connection's `doubt`. It never fails, and a store that is down changes nothing. */
  claim: () => Promise<void>;
  /** For a command, which cannot go on meanwhile. Waits out another copy's lease, and throws if Redis is refused. */
  settle: () => Promise<void>;
  /** Aborted, with the reason, once this process must not use this Redis. */
  refusal: AbortSignal;
}

export function openOwnership(stores: Stores, stopping: AbortSignal): Ownership {
  const { redis, settings } = stores;
  const refusal = new AbortController();
  let isWaiting = false;
  let lastClaim: Promise<void> | undefined;
  redis.doubt = STORE.ownerUnknown();

  async function ask(): Promise<void> {
    // A process that is finishing its work must not turn its successor away.
    if (stopping.aborted || refusal.signal.aborted || redis.status !== 'ready') return;
    const unsupported = redis.doubt && (await unsupportedRedis(redis));
    if (unsupported) return refusal.abort(new Failure(unsupported));
    const verdict = await askOwner(stores, settings.timings.fleet.goneAfter);
    if (!verdict) return;
    const [standing, owner] = verdict;
    isWaiting = standing === 'waits';
    redis.doubt = doubtOf(verdict);
    if (standing === 'refused') refusal.abort(new Failure(STORE.redisTaken({ owner })));
  }

  const claim = (): Promise<void> => (lastClaim = ask().catch(() => undefined));

  async function settle(): Promise<void> {
    await lastClaim;
    while (isWaiting) {
      await sleep(SECOND / 4);
      isWaiting = false;
      await ask();
    }
    refusal.signal.throwIfAborted();
  }

  return { claim, settle, refusal: refusal.signal };
}
