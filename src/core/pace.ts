import type { Settings } from '../platform/settings.ts';
import { MINUTE } from '../platform/time.ts';

const DEFAULT_GRACE = 5 * MINUTE;

/** A wait that is `ms` by default, and scales with INQUIRY_GRACE, so that one setting speeds up a whole sandbox. */
export function paced({ grace }: Pick<Settings, 'grace'>, ms: number): number {
  return (ms * grace) / DEFAULT_GRACE;
}
