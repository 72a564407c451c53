import { msBetween } from '../platform/time.ts';

/** This many alerts of one kind go out one by one. More than this is a flood. */
export const SINGLY = 5;

interface Flood {
  waiting: number;
  newestAt: Date;
  /** Alerts of the same kind and status that went out within the window. */
  recentlySent: number;
}

/** A flood's first news goes at once. The rest go as one message, when it pauses or the window has passed. */
export function paceAlerts(flood: Flood, pause: number, now: Date): 'singly' | 'merged' | 'hold' {
  if (flood.recentlySent + flood.waiting <= SINGLY) return 'singly';
  const paused = msBetween(flood.newestAt, now) >= pause;
  return flood.recentlySent === 0 || paused ? 'merged' : 'hold';
}
