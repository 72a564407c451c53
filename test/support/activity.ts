import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

const CALL_HEADER = 'x-test-call';

// Longer than any real wait in a job. The longest is 5 seconds, for a security code that is gone.
const STALLED_AFTER = 10_000;

/**
 * Knows when a fleet is at rest, which is when its clock may move: no statement, command or call is under way,
 * and each running job waits for the clock, or for a call that a simulator holds.
 */
export function watchActivity(clock) {
  const changes = new EventEmitter().setMaxListeners(0);
  const jobs = new Set();
  const calls = new Map();
  let [underWay, lastCall] = [0, 0];

  function track(work) {
    underWay++;
    return Promise.resolve(work).finally(() => {
      underWay--;
      changes.emit('change');
    });
  }

  /** For as long as it takes, a job or a call counts as waiting. */
  function waiting(waiter, wait) {
    waiter.waits++;
    changes.emit('change');
    return wait.finally(() => waiter.waits--);
  }

  function isBusy() {
    const out = [...calls.values()];
    const isWaiting = (job) => job.waits > 0 || out.some((call) => call.job === job);
    return underWay > 0 || out.some(({ waits }) => waits === 0) || ![...jobs].every(isWaiting);
  }

  /** The same HTTP client, whose calls a simulator can name. */
  function watchCalls(http, job) {
    async function call(request, { writeBy, endBy }, onWrite) {
      const id = String(++lastCall);
      calls.set(id, { job, waits: 0 });
      const named = { ...request, headers: { ...request.headers, [CALL_HEADER]: id } };
      // The whole timeout runs on the fleet's clock, however slow this machine was to get here.
      const deadline = { writeBy: Infinity, endBy: Date.now() + 2 * (endBy - writeBy) };
      const outcome = await http.call(named, deadline, onWrite);
      calls.delete(id);
      changes.emit('change');
      return outcome;
    }
    return { ...http, call };
  }

  return {
    track,
    watchCalls,
    /** Runs a job on a copy of its process's context, by which its waits are known. */
    async asJob(name, ctx, run) {
      const job = { name, waits: 0 };
      jobs.add(job);
      const sleep = (ms, signal) => waiting(job, clock.sleep(ms, signal));
      try {
        await run({ ...ctx, sleep, http: watchCalls(ctx.http, job) });
      } finally {
        jobs.delete(job);
        changes.emit('change');
      }
    },
    /** For the simulators. */
    hold(until, { headers }) {
      const wait = typeof until === 'number' ? clock.sleep(until) : until;
      const call = calls.get(headers[CALL_HEADER]);
      return call ? waiting(call, wait) : wait;
    },
    callsEnded: () => lastCall - calls.size,
    running: () => [...jobs].map(({ name }) => name),
    /** Gives false if the fleet has stayed busy until `giveUpAt`, a real time, or has stalled. */
    async comesToRest(giveUpAt = Infinity) {
      // Two quiet turns in a row, since a call that times out takes a turn to say so.
      for (let quiet = 0; quiet < 2; ) {
        await nextTurn();
        quiet = isBusy() ? 0 : quiet + 1;
        if (quiet === 0 && (performance.now() > giveUpAt || !(await changesSoon()))) return false;
      }
      return true;
    },
  };

  async function changesSoon() {
    const timer = setTimeout(() => changes.emit('change', 'stalled'), STALLED_AFTER);
    const [how] = await once(changes, 'change');
    clearTimeout(timer);
    return how !== 'stalled';
  }
}
