import { sql } from 'kysely';
import { z } from 'zod';
import type { QueueName } from '../../queues/names.ts';
import type { Nudge } from '../../queues/producer.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Work } from './work.ts';
import { work } from './work.ts';

/** A short task that BullMQ repeats. */
export function periodic(
  name: string,
  every: (settings: Settings) => number,
  run: (ctx: Runtime) => Promise<void>,
): Work {
  return work({
    kind: name,
    queue: 'schedule',
    job: z.object({ tick: z.literal(name) }),
    name: () => name,
    every,
    isStuck: untilItWorks('schedule', name),
    run,
  });
}

/** Runs a periodic task ahead of its turn. */
export function tickNudge(tick: 'sweep' | 'poll' | 'watchdog' | 'deadline', dueAt?: Date): Nudge {
  return { queue: 'schedule', name: tick, data: { tick }, dueAt };
}

/** A task that may take a while. It plans its own next run with `planTask`, and runs at once if it never has. */
export function chore(name: string, run: (ctx: Runtime) => Promise<void>): Work {
  return work({
    kind: name,
    queue: 'chores',
    job: z.object({ chore: z.literal(name) }),
    name: () => name,
    rows: sql`select ${name}::text as chore, coalesce((select due_at from scheduled_tasks where name = ${name}), 'epoch') as due_at`,
    isStuck: untilItWorks('chores', name),
    run,
  });
}

/** A task has no row that says how it went, so it is stuck until a later run of it works. */
function untilItWorks(queue: QueueName, name: string): Work['isStuck'] {
  return async ({ queues }, _, failedAt) =>
    !(await queues[queue].getCompleted()).some(
      (run) => run.name === name && (run.finishedOn ?? 0) > failedAt.getTime(),
    );
}

/** The milliseconds between two runs of each periodic task. */
export function periodsOf(all: readonly Work[], settings: Settings): Record<string, number> {
  return Object.fromEntries(all.flatMap(({ kind, every }) => (every ? [[kind, every(settings)]] : [])));
}
