import { setTimeout as sleep } from 'node:timers/promises';
import { WORK } from '../../src/features.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { periodsOf, tickNudge } from '../../src/work/periodic.ts';
import { attempt } from './eventually.ts';

// In real time, for something that goes by no clock of the fleet's, such as a request on its way.
const LAST_CHANCE = 2 * SECOND;
// In real time, and just under a test's timeout, so that a hang is reported with its jobs. It judges no speed.
const BUSY_FOR_AT_MOST = 120 * SECOND;

/** While the periodic tasks find nothing to do, each gap between them doubles, so that a wait of an hour is cheap too. */
const thinningOut = ({ period, lastRun, quietSince }) => lastRun + Math.max(period, lastRun - quietSince);

/** The only things that move a fleet's clock far. `nextRunOf` gives the time of a periodic task's next run. */
export function createWaits({ clock, activity, agenda }, settings, { jobsMayFail, nextRunOf = thinningOut }) {
  // Each runs at the start, but for the sweep, which is costly and would find nothing.
  const periodic = Object.entries(periodsOf(WORK, settings)).map(([kind, period]) => ({
    kind,
    period,
    lastRun: kind === 'sweep' ? clock.time() : undefined,
  }));
  let quietSince;
  const nextRun = (task) =>
    task.lastRun === undefined ? clock.time() : Math.ceil(nextRunOf({ ...task, quietSince }));

  function fail(problem, cause) {
    const jobs = activity.running().join(', ') || 'none';
    const failed = agenda.failures.at(-1)?.message ?? 'No job has failed.';
    const state = `The fleet's time is ${clock.now().toISOString()}. Running jobs: ${jobs}. ${failed}`;
    throw new Error(`${problem}\n${state}`, { cause });
  }

  /** Runs all that is due by now, until the fleet is at rest. */
  async function runDue() {
    const giveUpAt = performance.now() + BUSY_FOR_AT_MOST;
    for (let begunIfQuiet = Infinity; ; ) {
      if (!(await activity.comesToRest(giveUpAt)) || performance.now() > giveUpAt)
        fail('The fleet does not come to rest.');
      if (!jobsMayFail && agenda.failures.length > 0) throw agenda.failures.shift();
      if (agenda.jobsBegun() > begunIfQuiet) quietSince = clock.time();
      const tasks = periodic.filter((task) => nextRun(task) <= clock.time());
      begunIfQuiet = tasks.length > 0 ? agenda.jobsBegun() + tasks.length : Infinity;
      for (const task of tasks) task.lastRun = clock.time();
      agenda.add(tasks.map(({ kind }) => tickNudge(kind)));
      if (tasks.length > 0) continue;
      const timer = clock.takeDue();
      if (!timer) return;
      activity.track(timer()).catch((error) => agenda.failures.push(error));
    }
  }

  /** Moves the clock to the next thing that is planned, or to `end` if that is sooner. */
  async function jump(end) {
    // A check may have set work going.
    await runDue();
    clock.moveTo(Math.min(end, clock.nextTimer(), ...periodic.map(nextRun)));
    await runDue();
  }

  /** Runs everything that falls due on the way. */
  async function advanceTo(end) {
    quietSince = clock.time();
    do await jump(end);
    while (clock.time() < end);
  }

  /** A call that times out can say so late, while the check runs. What follows from it is then checked too. */
  async function attemptAtRest(check) {
    const callsEnded = activity.callsEnded();
    const first = await attempt(check);
    if (!first.error) return first;
    await runDue();
    return activity.callsEnded() === callsEnded ? first : attempt(check);
  }

  /** Lets time pass until a check neither throws nor gives false, and gives what it gave. It checks only at rest. */
  async function until(check, within = MINUTE) {
    const end = clock.time() + within;
    quietSince = clock.time();
    let giveUpAt;
    await runDue();
    for (;;) {
      const { result, error } = await attemptAtRest(check);
      if (!error) return result;
      if (clock.time() >= end) {
        giveUpAt ??= performance.now() + LAST_CHANCE;
        if (performance.now() > giveUpAt)
          fail(`Gave up after ${within / SECOND} s of the fleet's time: ${error.message}`, error);
        await sleep(50);
      }
      await jump(end);
    }
  }

  return { advanceTo, until };
}
