/** A time as a date. Text is São Paulo's time, such as `2026-09-16T09:00`. */
export const saoPaulo = (time) => (typeof time === 'string' ? new Date(`${time}-03:00`) : new Date(time));

/** A clock that stands still until it is moved, with the timers that are set on it. */
export function createClock(start) {
  let time = start.getTime();
  // By time, and then in the order in which they were set.
  const timers = [];

  /** Gives the function that calls it off. */
  function at(when, run) {
    const timer = { when: Math.max(time, when), run };
    timers.splice(timers.findLastIndex((other) => other.when <= timer.when) + 1, 0, timer);
    return () => timers.includes(timer) && timers.splice(timers.indexOf(timer), 1);
  }

  function sleep(ms, signal) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => {
        cancel();
        reject(signal.reason);
      };
      const cancel = at(time + Math.ceil(ms), () => {
        signal?.removeEventListener('abort', abort);
        resolve();
      });
      signal?.addEventListener('abort', abort);
    });
  }

  return {
    time: () => time,
    now: () => new Date(time),
    at,
    sleep,
    /** It runs no timer. */
    moveTo(later) {
      time = Math.max(time, later);
    },
    nextTimer: () => timers[0]?.when ?? Infinity,
    takeDue: () => (timers[0]?.when <= time ? timers.shift().run : undefined),
  };
}
