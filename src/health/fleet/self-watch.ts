import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { channelsDueBy } from '../../cases/outbox.ts';
import { reconcileCases, runMonitors } from '../../cases/reconcile.ts';
import { unspoolProblem } from '../../orders/inbox/spool.ts';
import { isDeadlineOverdue, keepDeadlines } from '../../payments/deadlines.ts';
import { isFar } from '../../platform/clock.ts';
import { messageOf } from '../../platform/failure.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisProblem } from '../../platform/redis.ts';
import { Stuck } from '../../platform/stuck.ts';
import { describeError, excerpt } from '../../platform/text.ts';
import { plus, SECOND, within } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { checkJournal } from '../../recovery/check.ts';
import { markStopped, nameOf, writeReport } from '../../work/processes.ts';
import { lateSweep } from '../../work/sweep.ts';
import { sendChannel } from './notify.ts';
import { watchForOutage } from './postgres-outage.ts';

// Nothing that raises an alarm may depend on the thing that failed. So from a plain timer each process,
// web too, reports itself, looks at the others, and does what the scheduler has left undone.

interface SelfWatch {
  /** Settles once the process's clock is first known to be right. */
  clockTrusted: Promise<void>;
  noteJob: () => void;
  stop: () => Promise<void>;
}

const PATIENCE = 8 * SECOND;

export function startSelfWatch(ctx: Runtime, roles: readonly string[]): SelfWatch {
  const { db, log, clock, settings } = ctx;
  const { beat } = settings.timings.fleet;
  const self = {
    id: randomUUID(),
    roles: [...roles],
    release: settings.release,
    host: `${hostname()}:${process.pid}`,
  };
  const outage = watchForOutage(ctx, nameOf(self), PATIENCE);
  const ownMonitors = ctx.features.monitors.filter(({ isInSelfWatch }) => isInSelfWatch);
  const stopping = new AbortController();
  const underWay = new Set<string>();
  const said = new Map<string, unknown>();
  let lastJobAt: Date | null = null;
  let writableSince = clock.now();
  let hasRedis = true;
  let trustClock: () => void;
  const clockTrusted = new Promise<void>((resolve) => {
    trustClock = resolve;
  });

  /** Logs a problem when it begins or changes. */
  function say(message: string, reason: string | number | undefined): void {
    if (reason && said.get(message) !== reason) log.error({ reason }, message);
    said.set(message, reason);
  }

  /** Beside the beats, so that no slow task holds one up. A task that is still running is not begun again. */
  function apart(name: string, task: () => Promise<void>): void {
    if (underWay.has(name) || stopping.signal.aborted) return;
    underWay.add(name);
    task()
      .then(
        () => undefined,
        (error: unknown) =>
          error instanceof Stuck || stopping.signal.aborted ? undefined : describeError(error),
      )
      .then((problem) => say(`the self-watch failed at: ${name}`, problem))
      .finally(() => underWay.delete(name))
      .catch(() => undefined);
  }

  /** Gives whether Postgres took it. */
  async function report(): Promise<boolean> {
    const problem = await redisProblem(ctx.redis, 2 * SECOND);
    const reason = problem && inEnglish(problem);
    say('cannot write to Redis', reason);
    hasRedis = !problem;
    say('dropped log lines that nothing read', ctx.droppedLogLines());
    if (reason?.includes('OOM')) apart('making room', () => makeRoom(ctx));
    const facts = {
      lastJobAt,
      redisProblem: problem ?? null,
      clockSkewMs: clock.skew(),
      droppedLogLines: ctx.droppedLogLines(),
    };
    try {
      clock.compare(await within(PATIENCE, writeReport(db, { ...self, ...facts })));
      say('cannot write to Postgres', undefined);
      return true;
    } catch (error) {
      say('cannot write to Postgres', describeError(error));
      writableSince = plus(clock.now(), beat);
      apart('outage', () => outage.failed(messageOf(error)));
      return false;
    }
  }

  async function look(): Promise<void> {
    // A full disk may take a process's small row, and no webhook.
    const refusal = hasRedis ? await unspoolProblem(ctx, writableSince).catch(() => undefined) : undefined;
    await (refusal ? outage.failed(excerpt(refusal)) : outage.worked());
    if (await reconcileCases(ctx, ownMonitors)) await sendDueBy(ctx.now());
  }

  async function sendDueBy(time: Date): Promise<void> {
    for (const channel of await channelsDueBy(db, time)) apart(channel, () => sendChannel(ctx, channel));
  }

  async function standIn(): Promise<void> {
    await sendDueBy(plus(ctx.now(), -beat));
    if (await isDeadlineOverdue(ctx)) await keepDeadlines(ctx);
    if (await lateSweep(ctx)) await runMonitors(ctx);
  }

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      const began = performance.now();
      const isReported = await report();
      const skew =
        isFar(clock.skew()) && `it is ${Math.round(clock.skew() / 60_000)} minutes ahead of Postgres's`;
      say("this process's clock is wrong, so it takes no jobs", skew || undefined);
      if (isReported) await Promise.allSettled([within(2 * SECOND, ctx.ownership.claim())]);
      const doubt = isReported && hasRedis ? ctx.redis.doubt : undefined;
      say('this process takes no jobs, and leaves the journal alone', doubt && inEnglish(doubt));
      if (clock.isTrusted()) trustClock();
      if (isReported) {
        if (hasRedis && !doubt) apart('checking the journal', () => checkJournal(ctx));
        apart('looking', look);
        apart('standing in', standIn);
      }
      // A process that takes no jobs until Postgres answers, or until Redis is known to be its own, asks again soon.
      const period = clock.isTrusted() && !doubt ? beat : SECOND;
      await sleep(Math.max(0, began + period - performance.now()), undefined, {
        signal: stopping.signal,
      }).catch(() => undefined);
    }
  }

  void run();
  return {
    clockTrusted,
    noteJob() {
      lastJobAt = clock.now();
    },
    async stop() {
      stopping.abort();
      await Promise.allSettled([within(SECOND / 2, markStopped(db, self.id))]);
    },
  };
}

/** A full Redis hands out no job. These are the large ones, and their events are still pending in the inbox. */
async function makeRoom({ queues }: Runtime): Promise<void> {
  await Promise.all([queues.upsert.drain(), queues.normalize.drain()]);
}
