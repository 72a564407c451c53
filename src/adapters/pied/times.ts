import { DateTime } from 'luxon';
import { MINUTE } from '../../platform/time.ts';

const ZONED = /^2\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;
const LOCAL = /^2\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$/;
const TO_THE_MINUTE = /[T ]\d\d:\d\d($|[Z+-])/;

/** Epoch milliseconds of a time that names its zone, or null. */
export function zonedTime(written: string | null): number | null {
  return (written && ZONED.test(written) && Date.parse(written)) || null;
}

/** A time without a zone is business time. One in any other format counts as not given. */
export function piedTime(written: string | null, zone: string): number | null {
  if (!written || !LOCAL.test(written)) return zonedTime(written);
  return DateTime.fromISO(written.replace(' ', 'T'), { zone }).toMillis() || null;
}

/** The last moment that a time could stand for. One with no seconds could be any moment of its minute. */
export function latestTime(written: string | null, zone: string): number | null {
  const time = piedTime(written, zone);
  return time !== null && TO_THE_MINUTE.test(written ?? '') ? time + MINUTE - 1 : time;
}

/**
 * When an order last changed. Inside one minute "paid" must outrank "unpaid", since a payment that is wrongly
 * believed is fetched and checked, and one that is missed is not.
 */
export function changeTime(written: string | null, zone: string, isPaid: boolean): number | null {
  return isPaid ? latestTime(written, zone) : piedTime(written, zone);
}
