import { once } from 'node:events';
import { connect } from 'node:net';
import type { Context } from '../../platform/context.ts';
import { SECOND, within } from '../../platform/time.ts';

/** No queues: opening one writes to Redis, and the doctor changes nothing. */
export type Probes = Pick<Context, 'settings' | 'db' | 'redis' | 'http'>;

export interface Finding {
  status: 'ok' | 'warn' | 'fail';
  detail: string;
}

/** One that throws has failed. One that gives nothing does not apply. */
export type Check = (probes: Probes) => Finding | undefined | Promise<Finding | undefined>;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warn = (detail: string): Finding => ({ status: 'warn', detail });
export const fail = (detail: string): Finding => ({ status: 'fail', detail });

export const PATIENCE = 5 * SECOND;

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
