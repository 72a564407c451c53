import { DateTime } from 'luxon';

const ZONED = /^2\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;
const LOCAL = /^2\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$/;

/** Epoch milliseconds of a time that names its zone, or null. */
export function zonedTime(written: string | null): number | null {
  return (written && ZONED.test(written) && Date.parse(written)) || null;
}

/** A time without a zone is business time. One in any other format counts as not given. */
export function piedTime(written: string | null, zone: string): number | null {
  if (!written || !LOCAL.test(written)) return zonedTime(written);
  return DateTime.fromISO(written.replace(' ', 'T'), { zone }).toMillis() || null;
}
