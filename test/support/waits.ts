import { setTimeout as sleep } from 'node:timers/promises';
import { WORK } from '../../src/features.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { periodsOf, tickNudge } from '../../src/work/periodic.ts';
import { attempt } from './eventually.ts';

// Both in real time. Something that goes by no clock of the fleet's, such as a request on its way, gets the first.
const LAST_CHANCE = 2 * SECOND;
const BUSY_FOR_AT_MOST = 40 * SECOND;

/** A periodic task keeps its period at first. It then runs ever less often, so that a wait of an hour is cheap too. */
const thinningOut = ({ period, lastRun, waitBegan }) => lastRun + Math.max(period, (lastRun - waitBegan) / 2);

/** The only things that move a fleet's clock far. `nextRunOf` gives the time of a periodic task's next run. */
export function createWaits({ clock, activity, agenda }, settings, { jobsMayFail, nextRunOf = thinningOut }) {
  const periodic = Object.entries(periodsOf(WORK, settings)).map(([kind, period]) => ({ kind, period }));
  const nextRun = (task, waitBegan) =>
    task.lastRun === undefined ? clock.time() : Math.ceil(nextRunOf({ ...task, waitBegan }));

  function fail(problem, cause) {
    const jobs = activity.running().join(', ') || 'none';
    const failed = agenda.failures.at(-1)?.message ?? 'No job has failed.';
    const state = `The fleet's time is ${clock.now().toISOString()}. Running jobs: ${jobs}. ${failed}`;
    throw new Error(`${problem}\n${state}`, { cause });
  }

  /** Runs all that is due by now, until the fleet is at rest. */
  async function runDue(waitBegan) {
    const giveUpAt = performance.now() + BUSY_FOR_AT_MOST;
    for (;;) {
      if (!(await activity.comesToRest(giveUpAt)) || performance.now() > giveUpAt)
        fail('The fleet does not come to rest.');
      if (!jobsMayFail && agenda.failures.length > 0) throw agenda.failures.shift();
      const tasks = periodic.filter((task) => nextRun(task, waitBegan) <= clock.time());
      for (const task of tasks) task.lastRun = clock.time();
      agenda.add(tasks.map(({ kind }) => tickNudge(kind)));
      const timer = clock.takeDue();
      if (timer) activity.track(timer()).catch((error) => agenda.failures.push(error));
      else if (tasks.length === 0) return;
    }
  }

  /** Moves the clock to the next thing that is planned, or to `end` if that is sooner. */
  async function jump(waitBegan, end) {
    // A check may have set work going.
    await runDue(waitBegan);
    clock.moveTo(Math.min(end, clock.nextTimer(), ...periodic.map((task) => nextRun(task, waitBegan))));
    await runDue(waitBegan);
  }

  /** Runs everything that falls due on the way. */
  async function advanceTo(end) {
    const began = clock.time();
    do await jump(began, end);
    while (clock.time() < end);
  }

  /** Lets time pass until a check neither throws nor gives false, and gives what it gave. It checks only at rest. */
  async function until(check, within = MINUTE) {
    const began = clock.time();
    let giveUpAt;
    await runDue(began);
    for (;;) {
      const { result, error } = await attempt(check);
      if (!error) return result;
      if (clock.time() >= began + within) {
        giveUpAt ??= performance.now() + LAST_CHANCE;
        if (performance.now() > giveUpAt)
          fail(`Gave up after ${within / SECOND} s of the fleet's time: ${error.message}`, error);
        await sleep(50);
      }
      await jump(began, began + within);
    }
  }

  return { advanceTo, until };
}
