import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import type { Context } from '../context.ts';
import type { Download } from './route.ts';

/**
 * What a request holds is freed when its response closes. Node never closes one that still waits behind another when
 * their connection breaks.
 */
export function closeWithConnection({ socket }: IncomingMessage, response: ServerResponse): void {
  if (response.socket) return;
  const close = (): boolean => response.emit('close');
  socket.setMaxListeners(0).once('close', close);
  response.once('socket', () => socket.off('close', close));
}

/** Aborted once the caller has gone, or the process is stopping. */
export function endOf({ stopping }: Context, response: Response): AbortSignal {
  const ended = new AbortController();
  // Not by the listener's `signal` option, which Node 20 loses in a garbage collection.
  function end(): void {
    stopping.signal.removeEventListener('abort', end);
    ended.abort();
  }
  stopping.signal.addEventListener('abort', end);
  response.once('close', end);
  return ended.signal;
}

/** A failure after the first part cuts the connection, so that a short file never passes for a whole one. */
export async function sendDownload(response: Response, { name, parts }: Download): Promise<void> {
  const iterator = parts[Symbol.asyncIterator]();
  const first = await iterator.next();
  response.attachment(name).write(first.done ? '' : first.value);
  await pipeline({ [Symbol.asyncIterator]: () => iterator }, response);
}
