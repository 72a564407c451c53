import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createRoom } from '../../src/web/room.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A taken room, with one waiter for each time. Those let in leave at once. */
function lineOf(times, waiters) {
  const room = createRoom({ size: 1, waiters, waitMs: 1000 });
  const open = room.take(1);
  const [served, refused] = [[], []];
  const done = Promise.all(
    times.map(async (since) => {
      const release = await room.take(1, since);
      (release ? served : refused).push(since);
      release?.();
    }),
  );
  return { room, open, served, refused, done };
}

test('a line is served oldest first, and a full one turns its newest away', async () => {
  const { open, served, refused, done } = lineOf([30, 50, 40, 10, 60], 3);
  open();
  await done;
  expect({ served, refused }).toEqual({ served: [10, 30, 40], refused: [50, 60] });
});

test('those who waited too long leave the line, and take nothing with them', async () => {
  const { room, open, served, refused } = lineOf([20, 10], 3);
  await vi.advanceTimersByTimeAsync(1000);
  open();
  expect({ served, refused }).toEqual({ served: [], refused: [20, 10] });
  expect(room.take(1)).toBeTypeOf('function');
});

test('those who give no time are served as they came', async () => {
  const room = createRoom({ size: 1, waiters: 2, waitMs: 1000 });
  const open = room.take(1);
  const [first, second, third] = [room.take(1), room.take(1), room.take(1)];
  open();
  (await first)();
  expect([await second, await third]).toEqual([expect.any(Function), undefined]);
});
