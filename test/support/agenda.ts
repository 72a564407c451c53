import { ROLE_QUEUES } from '../../queues/names.ts';
import { WORK } from '../../src/features.ts';
import { Stuck } from '../../src/platform/stuck.ts';
import { runJob, workThatIsOn } from '../../src/work/work.ts';
import { paceOf } from '../../workers/roles.ts';

/**
 * Stands in for BullMQ. A job runs once it is due and a worker has room for it, lowest priority first, and jobs with
 * one name and due time are one. With `stepwise`, even a job that is due waits for its turn on the clock.
 */
export function createAgenda(clock, activity, { stepwise, onJob }) {
  const workers = new Set();
  const [planned, running, paused] = [new Set(), new Set(), new Set()];
  const due = [];
  const failures = [];
  let jobsBegun = 0;

  function add(nudges) {
    for (const { queue, name, data, dueAt, priority = 0 } of nudges) {
      const id = `${queue} ${name} ${dueAt?.getTime()}`;
      if (planned.has(id)) continue;
      planned.add(id);
      // Through JSON, as in Redis.
      const job = { id, queue, name, priority, data: JSON.parse(JSON.stringify(data)) };
      if (stepwise || dueAt > clock.now()) clock.at(dueAt ?? 0, () => enqueue(job));
      else enqueue(job);
    }
    return true;
  }

  function enqueue(job) {
    due.splice(due.findLastIndex(({ priority }) => priority <= job.priority) + 1, 0, job);
    startJobs();
  }

  function startJobs() {
    for (const job of due.filter(({ id, queue }) => !running.has(id) && !paused.has(queue))) {
      const [worker] = [...workers]
        .filter(({ room }) => room[job.queue] > 0)
        .sort((a, b) => b.room[job.queue] - a.room[job.queue]);
      if (worker) start(worker, job);
    }
  }

  function start(worker, job) {
    const { id, queue, name, data } = job;
    due.splice(due.indexOf(job), 1);
    planned.delete(id);
    running.add(id);
    worker.room[queue]--;
    jobsBegun++;
    onJob();
    const ended = activity.asJob(`${queue}: ${name}`, worker.ctx, async (ctx) => {
      // Not inside the call that added it.
      await Promise.resolve();
      await runJob(ctx, worker.work, queue, data).catch((error) => {
        const isExpected = error instanceof Stuck || ctx.stopping.signal.aborted;
        if (!isExpected) failures.push(new Error(`The job "${name}" failed: ${error}`, { cause: error }));
      });
      running.delete(id);
      worker.room[queue]++;
      worker.jobs.delete(ended);
      startJobs();
    });
    worker.jobs.add(ended);
  }

  /** Gives the worker. Its `jobs` are the promises of those that it is running. */
  function addWorker(ctx, roles) {
    const work = workThatIsOn(WORK, ctx.settings);
    const queues = roles
      .flatMap((role) => ROLE_QUEUES[role])
      .filter((queue) => work.some((kind) => kind.queue === queue));
    const room = Object.fromEntries(queues.map((queue) => [queue, paceOf(ctx)[queue].concurrency]));
    const worker = { ctx, work, room, jobs: new Set() };
    workers.add(worker);
    startJobs();
    return worker;
  }

  return {
    add,
    addWorker,
    removeWorker: (worker) => workers.delete(worker),
    pause: (queue) => paused.add(queue),
    resume(queue) {
      paused.delete(queue);
      startJobs();
    },
    failures,
    jobsBegun: () => jobsBegun,
  };
}
