import type { Redis } from 'ioredis';

export const KEYS = {
  /** A stream of the latest entries, each as one field: its id and its text. */
  loose: 'vigia:journal:loose',
  /** A stream of the older ones, compressed in blocks. A block has the place of its last entry. */
  blocks: 'vigia:journal:blocks',
  /** The ids of the latest entries, by time. */
  ids: 'vigia:journal:ids',
  facts: 'vigia:journal:facts',
  packing: 'vigia:journal:packing',
  tidied: 'vigia:journal:tidied',
};

/** An entry with its place, which is the id that the stream gave it: a time, a dash and a count. */
export interface Placed {
  place: string;
  /** Empty for a mark. */
  id: string;
  entry: string;
}

export function isBefore(place: string, other: string): boolean {
  const [time = 0, count = 0, otherTime = 0, otherCount = 0] = `${place}-${other}`.split('-').map(Number);
  return (time - otherTime || count - otherCount) < 0;
}

export function timeOf(place: string): Date {
  return new Date(Number.parseInt(place, 10));
}

/** The first entries from that place on. */
export async function readLoose(redis: Redis, from: string, count = 500): Promise<Placed[]> {
  const items = await redis.xrange(KEYS.loose, from, '+', 'COUNT', count);
  return items.map(([place, [id = '', entry = '']]) => ({ place, id, entry }));
}
