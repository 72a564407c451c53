import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../platform/time.ts';
import type { Deadline, Limit, Outcome, Request } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import { deadlineIn } from './http.ts';
import { CALL } from './messages.ts';
import { heed, Paused, pauseKeyOf } from './pause.ts';

/** What a call inside a limit needs of its process. */
export type Caller = Pick<Runtime, 'redis' | 'http' | 'stopping' | 'now' | 'sleep' | 'log'>;

export interface Slot {
  /** Makes the one call that the slot allows. */
  call: (request: Request) => Promise<Outcome>;
  /** Gives back a slot that made no call. */
  cancel: () => void;
}

// Slots are members of a sorted set, scored by when they come free on Redis's own clock.
const NOW = `local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000`;

// Gives the wait for a slot, or the end of a pause as a negative number.
const TAKE = `${NOW}
local pausedUntil = tonumber(redis.call('HGET', KEYS[2], 'until') or 0)
if pausedUntil > tonumber(ARGV[4]) then return -pausedUntil end
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then
  return math.ceil(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] - now)
end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
return 0`;

const FREE_IN = `${NOW}
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])`;

// Even the quickest of the last 50 calls spent some time on the way there and back. The next call will
// too, so most of that need not be waited out, and a distant system still gets its full rate. A trip under
// 100 ms earns nothing: it may be only a busy moment at the far end.
const ANSWERED = `${NOW}
redis.call('HDEL', KEYS[3], 'guess')
redis.call('LPUSH', KEYS[2], ARGV[3])
redis.call('LTRIM', KEYS[2], 0, 49)
redis.call('PEXPIRE', KEYS[2], 10000)
local trips = redis.call('LRANGE', KEYS[2], 0, -1)
local quickest = #trips < 50 and 0 or math.min(unpack(trips))
local credit = quickest < 100 and 0 or math.min(200, 0.75 * quickest)
redis.call('ZADD', KEYS[1], now + ARGV[2] - credit, ARGV[1])`;

// A request still unanswered this long after it was written is taken to have arrived.
const TRANSIT = SECOND;

// A short pause is waited out. Otherwise work that takes several calls would begin again after each pause, and under
// a limit that is set too high it would never end. After a long one, what the work has learnt is stale.
const PAUSE_WAITED_OUT = 10 * SECOND;

/**
 * Waits for a slot, and starts the call's deadline. A slot comes free a second after its call was
 * answered rather than after it began, so that no delay on the way can bunch calls at the far end.
 * Throws `Paused` if the system has asked for a long wait.
 */
export async function takeSlot(ctx: Caller, limit: Limit): Promise<Slot> {
  const key = `vigia:limit:${limit.name}`;
  const pauseKey = pauseKeyOf(limit.name);
  const id = randomUUID();
  // How long a process that dies keeps the slot.
  const lease = limit.timeout / 2 + TRANSIT + SECOND;
  const { signal } = ctx.stopping;

  function freeIn(ms: number, trip?: number): void {
    const freed =
      trip === undefined
        ? ctx.redis.eval(FREE_IN, 1, key, id, ms)
        : ctx.redis.eval(ANSWERED, 3, key, `${key}:trips`, pauseKey, id, ms, trip);
    freed.catch(() => {
      // The lease frees it.
    });
  }

  async function call(request: Request, deadline: Deadline): Promise<Outcome> {
    let transit: NodeJS.Timeout | undefined;
    let writtenAt = 0;
    const outcome = await ctx.http.call(request, deadline, () => {
      writtenAt = performance.now();
      transit = setTimeout(freeIn, TRANSIT, SECOND);
    });
    clearTimeout(transit);
    await heed(ctx, limit, outcome);
    if (isFailure(outcome)) freeIn(limit.failureCost ?? SECOND);
    else freeIn(SECOND, Math.floor(performance.now() - writtenAt));
    return outcome;
  }

  const giveUpAt = performance.now() + (limit.patience ?? Infinity);
  const waitsUntil = ctx.now().getTime() + PAUSE_WAITED_OUT;
  while (performance.now() < giveUpAt) {
    signal.throwIfAborted();
    const deadline = deadlineIn(limit.timeout);
    if (!limit.perSecond) return { call: (request) => ctx.http.call(request, deadline), cancel: () => {} };
    const now = ctx.now();
    const wait = Number(
      await ctx.redis.eval(TAKE, 2, key, pauseKey, id, lease, limit.perSecond, now.getTime()),
    );
    if (wait === 0) return { call: (request) => call(request, deadline), cancel: () => freeIn(0) };
    if (wait > 0) await sleep(Math.min(wait, SECOND / 4), undefined, { signal });
    else if (-wait <= waitsUntil) await ctx.sleep(-wait - now.getTime(), signal);
    else throw new Paused(new Date(-wait), now);
  }
  return { call: async () => ({ kind: 'never-left', reason: CALL.tooLate() }), cancel: () => {} };
}

function isFailure(outcome: Outcome): boolean {
  if (outcome.kind !== 'answered') return true;
  return outcome.status !== 404 && (outcome.status >= 400 || outcome.text.trimStart().startsWith('<'));
}
