import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createRoom } from '../../src/web/room.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A taken room, with one waiter for each name. Those let in leave at once. */
function lineOf(names, waiters) {
  const room = createRoom({ size: 1, waiters, waitMs: 1000 });
  const open = room.take(1);
  const [served, refused] = [[], []];
  const done = Promise.all(
    names.map(async (name) => {
      const release = await room.take(1);
      (release ? served : refused).push(name);
      release?.();
    }),
  );
  return { room, open, served, refused, done };
}

test('a line is served in the order of arrival, and a full one turns the next away', async () => {
  const { open, served, refused, done } = lineOf(['a', 'b', 'c', 'd', 'e'], 3);
  open();
  await done;
  expect({ served, refused }).toEqual({ served: ['a', 'b', 'c'], refused: ['d', 'e'] });
});

test('those who waited too long leave the line, and take nothing with them', async () => {
  const { room, open, served, refused } = lineOf(['a', 'b'], 3);
  await vi.advanceTimersByTimeAsync(1000);
  open();
  expect({ served, refused }).toEqual({ served: [], refused: ['a', 'b'] });
  expect(room.take(1)).toBeTypeOf('function');
});
