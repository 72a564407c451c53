import { EventEmitter, getEventListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { endOf } from '../../src/web/api.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('requests that overlap a garbage collection leave nothing behind, and a stop still ends the open one', async () => {
  const stopping = new AbortController();
  const [open, ...answered] = Array.from({ length: 5 }, () => new EventEmitter());
  const [signal] = [open, ...answered].map((response) => endOf({ stopping }, response));
  await nextTurn();
  collectGarbage();
  for (const response of answered) response.emit('close');
  expect([getEventListeners(stopping.signal, 'abort').length, signal.aborted]).toEqual([1, false]);
  stopping.abort();
  expect(signal.aborted).toBe(true);
});
