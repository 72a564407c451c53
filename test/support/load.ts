/** Does `count` things, `atOnce` at a time. */
export async function inParallel(count, atOnce, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

/** Numbers from 0 up to 1, the same for the same seed: Lehmer's generator. */
export function seededRandom(seed) {
  const MODULUS = 2 ** 31 - 1;
  let state = (seed * 7919 + 104_729) % MODULUS;
  return () => {
    state = (state * 48_271) % MODULUS;
    return state / MODULUS;
  };
}

export function countBy(items, keyOf) {
  const counts = new Map();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return counts;
}

/** The most of these moments that any sliding second holds. */
export function busiestSecond(moments) {
  const sorted = moments.toSorted((a, b) => a - b);
  let [first, most] = [0, 0];
  for (const [last, moment] of sorted.entries()) {
    while (moment - sorted[first] >= 1000) first++;
    most = Math.max(most, last - first + 1);
  }
  return most;
}
