import type { QueueName } from '../../../queues/names.ts';
import type { Monitor, Trouble } from '../../cases/monitor.ts';
import type { Case } from '../../cases/queries.ts';
import { plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { readStandstills, type Standstills } from '../../work/standstills.ts';
import { restartTimers, timeSigns } from './sign-timers.ts';
import { readSigns, type Sign } from './signs.ts';
import { FLEET_STALLED, type Stall } from './stall-case.ts';

// A cause is reported once it has lasted for `stalledAfter`, or once work that it holds has stood still for that long,
// whatever held that work before. So a chain of short faults is reported, under the one that holds the work now.

export const fleetMonitor: Monitor<Stall> = {
  kind: FLEET_STALLED,
  isInSelfWatch: true,
  incidentOf: ({ cause }) => cause,
  see: seeStalls,
};

type TimedSign = Sign & { lastedMs: number; hasLasted: boolean };

async function seeStalls(ctx: Runtime, told: Case<Stall>[]): Promise<Trouble<Stall>[]> {
  const { stalledAfter, beat } = ctx.settings.timings.fleet;
  const caseOf = (cause: Stall['cause']): Case<Stall> | undefined =>
    told.findLast(({ details }) => details.cause === cause);
  const standstills = await readStandstills(ctx);
  const ofQueues = caseOf('queues');
  // Queues that have caught up may be busy again, as any other may.
  const signs = await readSigns(
    ctx,
    standstills,
    ofQueues && !ofQueues.calmSince ? ofQueues.details.names : [],
  );
  const timers = await timeSigns(ctx, signs);

  const timed = signs.map((sign): TimedSign => {
    const withHeld = signs.filter((other) => other === sign || other.heldBy === sign);
    const lastedMs = Math.max(...withHeld.map(({ key }) => timers.get(key) ?? 0));
    // Half a beat less, so that a timer's jitter does not cost a whole one.
    return { ...sign, lastedMs, hasLasted: !sign.heldBy && lastedMs > stalledAfter - beat / 2 };
  });
  // Once its cause is reported, work gets the whole time again in which to resume.
  const explained = timed.filter(({ heldBy }) =>
    timed.some(({ key, hasLasted }) => hasLasted && key === heldBy?.key),
  );
  await restartTimers(
    ctx.db,
    explained.map(({ key }) => key),
  );

  return [...new Set(timed.map(({ cause }) => cause))].flatMap((cause) => {
    const own = timed.filter((sign) => sign.cause === cause);
    return troubleOf(cause, own, caseOf(cause)?.details, standstills, ctx.now());
  });
}

/** All the signs of one cause are one trouble. Each further role or queue that stalls makes it worse. */
function troubleOf(
  cause: Stall['cause'],
  signs: TimedSign[],
  told: Stall | undefined,
  standstills: Standstills,
  now: Date,
): Trouble<Stall>[] {
  const namesOf = (some: Sign[]): string[] => [...new Set(some.flatMap(({ names }) => names))];
  const lasting = namesOf(signs.filter(({ hasLasted }) => hasLasted));
  const isNamed = cause === 'roles' || cause === 'queues';
  const isWorse = isNamed && lasting.some((name) => !told?.names.includes(name));
  let names = namesOf(signs);
  if (isWorse) names = namesOf(signs.filter(({ heldBy }) => !heldBy));
  else if (isNamed) names = (told?.names ?? []).filter((name) => names.includes(name));
  if (names.length === 0) return [];

  const details = {
    cause,
    names,
    problem: signs.find(({ problem }) => problem)?.problem ?? null,
    paused: cause === 'queues' ? names.filter((name) => standstills[name as QueueName] === 'paused') : [],
    since: told?.since ?? plus(now, -Math.max(...signs.map(({ lastedMs }) => lastedMs))).toISOString(),
  };
  const subject = isNamed ? `${cause === 'queues' ? 'queue ' : ''}${names.join(', ')}` : cause;
  return [{ subject, details, isWorse, isSlight: lasting.length === 0 }];
}
