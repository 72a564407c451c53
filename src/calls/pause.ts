import type { Context } from '../platform/context.ts';
import { Failure } from '../platform/failure.ts';
import { describeError } from '../platform/text.ts';
import { MINUTE, msBetween, SECOND, within } from '../platform/time.ts';
import type { Limit, Outcome } from '../ports/call.ts';
import { retryAfterMs } from './http.ts';
import { CALL } from './messages.ts';

// A system that asks for a wait gets no call from any process until that is over. The pause lies in Redis beside the
// limit's slots, and is read as each slot is taken. If Redis loses it, the next call's answer brings it back.

/** Thrown in place of a call, so that the work which wanted it changes nothing and stays due. */
export class Paused extends Failure {
  readonly until: Date;

  constructor(until: Date, now: Date) {
    super(CALL.paused({ minutes: Math.ceil(msBetween(now, until) / MINUTE) }));
    this.until = until;
  }
}

/** A hash. `until` is when the pause ends, and `guess` the last wait that Vigia chose, until a call is taken again. */
export const pauseKeyOf = (name: string): string => `vigia:limit:${name}:pause`;

// Calls that were out together are refused together, so only one that comes after the pause doubles the guess.
const PAUSE = `local now, wait, longest = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[4])
local ends = tonumber(redis.call('HGET', KEYS[1], 'until') or 0)
if wait == 0 and ends <= now then
  wait = math.min(math.max(2 * (redis.call('HGET', KEYS[1], 'guess') or 0), tonumber(ARGV[3])), longest)
  redis.call('HSET', KEYS[1], 'guess', wait)
end
ends = math.max(ends, now + wait)
redis.call('HSET', KEYS[1], 'until', ends)
redis.call('PEXPIRE', KEYS[1], math.ceil(ends - now + longest))
return ends`;

type Pausing = Pick<Context, 'redis' | 'now' | 'log'>;

/** With no `ms`, Vigia chooses the wait. It never fails, since the answer that asked for the pause must still be read. */
export async function pause({ redis, now, log }: Pausing, limit: Limit, ms = 0): Promise<void> {
  if (!limit.pauses) return;
  const [system, { first, longest }] = [limit.name, limit.pauses];
  try {
    const until = await redis.eval(PAUSE, 1, pauseKeyOf(system), now().getTime(), ms, first, longest);
    log.warn({ system, until: new Date(Number(until)) }, 'paused all calls, as the system asked');
  } catch (error) {
    log.warn({ system, reason: describeError(error) }, 'could not pause calls');
  }
}

/** Begins a pause if the answer asks for one. */
export async function heed(ctx: Pausing, limit: Limit, outcome: Outcome): Promise<void> {
  if (outcome.kind !== 'answered') return;
  const asked = retryAfterMs(outcome);
  if (asked || outcome.status === 429 || outcome.status === 425) await pause(ctx, limit, asked);
}

/** For pages and the sweep, which must go on while Redis is away. */
export async function isPaused(
  { redis, now }: Pick<Context, 'redis' | 'now'>,
  name: string,
): Promise<boolean> {
  const until = await within(SECOND / 2, redis.hget(pauseKeyOf(name), 'until')).catch(() => null);
  return Number(until) > now().getTime();
}
