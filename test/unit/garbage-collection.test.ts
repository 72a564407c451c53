import { EventEmitter, getEventListeners, once } from 'node:events';
import { createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { withSftp } from '../../src/payments/statements/sftp.ts';
import { endOf } from '../../src/platform/http/response.ts';

// Node 20 holds parts of an AbortSignal weakly, so what works in a short test may not in a long life.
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

test('an SFTP server that says nothing is still given up on after a garbage collection', async ({
  onTestFinished,
}) => {
  const server = createServer((socket) => {
    socket.on('error', () => {}).resume();
    collectGarbage();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const settings = { url: `sftp://vigia:secret@127.0.0.1:${server.address().port}/day`, hostKeys: [] };
  // Without the limit, the client's own timeout for the handshake would end it, in other words.
  await expect(withSftp(settings, { withinMs: 500 }, async () => {})).rejects.toThrow(/closed|lost|hung up/i);
});
