import { SECOND } from '../../platform/time.ts';
import type { AlertChannel } from '../../ports/alerts.ts';

/** The part of a channel that depends on its service. */
export type Sender = Omit<AlertChannel, 'name' | 'about' | 'setting'>;

export const SEND_TIMEOUT = 10 * SECOND;
