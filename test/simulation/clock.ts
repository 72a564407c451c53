/**
 * A virtual clock. Work waits on it with `sleep`, and `run` moves time to the next waiter once all
 * other work has come to rest. The same seed therefore gives the same order of events.
 */
export function createClock(start) {
  // A binary heap by time, then by arrival.
  const heap = [];
  let [time, arrivals] = [start, 0];
  const isBefore = (a, b) => a.at < b.at || (a.at === b.at && a.arrival < b.arrival);

  function at(when, run) {
    const event = { at: Math.max(time, when), arrival: arrivals++, run };
    let index = heap.length;
    for (; index > 0 && isBefore(event, heap[(index - 1) >> 1]); index = (index - 1) >> 1)
      heap[index] = heap[(index - 1) >> 1];
    heap[index] = event;
  }

  function takeFirst() {
    const [first, last] = [heap[0], heap.pop()];
    if (heap.length === 0) return first;
    let index = 0;
    for (let child = 1; child < heap.length; index = child, child = 2 * child + 1) {
      if (heap[child + 1] && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[index] = heap[child];
    }
    heap[index] = last;
    return first;
  }

  return {
    time: () => time,
    now: () => new Date(time),
    at,
    sleep: (ms) => new Promise((resolve) => at(time + Math.ceil(ms), resolve)),
    /** Runs every event up to a time, and calls `afterStep` after each. */
    async run(until, afterStep) {
      while (heap.length > 0 && heap[0].at <= until) {
        const event = takeFirst();
        time = event.at;
        event.run();
        // A tick that is queued from a promise runs only once every promise has come to rest.
        await Promise.resolve();
        await new Promise((resolve) => process.nextTick(resolve));
        afterStep();
      }
      time = until;
    },
  };
}
