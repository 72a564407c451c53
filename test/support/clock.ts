/** A clock for the fleet's `now` option. It runs as the real one does, and a test can move it forward. */
export function skippingClock() {
  let ahead = 0;
  const now = () => new Date(Date.now() + ahead);
  const skip = (ms) => {
    ahead += Math.max(0, ms);
  };
  return { now, skip, skipTo: (time) => skip(time - now()) };
}
