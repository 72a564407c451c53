import { once } from 'node:events';
import { connect } from 'node:net';
import { deadlineIn } from '../../calls/http.ts';
import type { Caller } from '../../calls/limiter.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish } from '../../platform/message.ts';
import { SECOND, within } from '../../platform/time.ts';
import type { SafeCall } from '../../ports/call.ts';
import type { Runtime } from '../../ports/runtime.ts';

/** No queues: opening one writes to Redis, and the doctor writes there only to keep to a rate limit. */
export type Probes = Pick<Runtime, 'settings' | 'systems' | 'features' | 'db'> & Caller;

export interface Finding {
  status: 'ok' | 'warn' | 'fail';
  detail: string;
}

/** One that throws has failed. One that gives nothing does not apply. */
export type Check = (probes: Probes) => Finding | undefined | Promise<Finding | undefined>;

export const ok = (detail: Message): Finding => ({ status: 'ok', detail: inEnglish(detail) });
export const warn = (detail: Message): Finding => ({ status: 'warn', detail: inEnglish(detail) });
export const fail = (detail: Message): Finding => ({ status: 'fail', detail: inEnglish(detail) });

export const PATIENCE = 5 * SECOND;

/** Gives nothing if a store fails or is slow, since each store has a check of its own. */
export function orNothing<T>(query: Promise<T>): Promise<T | undefined> {
  return within(PATIENCE, query).catch(() => undefined);
}

/** For a check of one call, while the store that keeps its limit is down. No worker makes such calls meanwhile. */
export function directCall({ http }: Probes, timeout: number): SafeCall {
  return (request) => http.call(request, deadlineIn(timeout));
}

/** For an address to which any request would be an act: opens a connection and sends nothing. */
export async function takesConnections(url: string): Promise<Finding> {
  const { hostname, port, protocol } = new URL(url);
  const socket = connect(
    Number(port) || (protocol === 'https:' ? 443 : 80),
    hostname.replace(/^\[|\]$/g, ''),
  );
  try {
    await within(PATIENCE, once(socket, 'connect'));
    return ok('takes connections; nothing was sent');
  } finally {
    socket.destroy();
  }
}
