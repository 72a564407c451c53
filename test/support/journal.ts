import { Redis } from 'ioredis';
import { isBefore, KEYS } from '../../src/platform/journal/keys.ts';
import { readFacts } from '../../src/platform/journal/stream.ts';

/** In bytes, as Redis counts them. */
export async function journalMemory(redis) {
  const sizes = await Promise.all(
    Object.values(KEYS).map((key) => redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Whether the journal would cover a copy taken now. It does not until a process has checked a Redis that is new. */
export async function coversCopy({ redis: { url }, sql }) {
  const redis = new Redis(url).on('error', () => {});
  const { since, isRunChecked } = await readFacts({ redis }).finally(() => redis.disconnect());
  const [{ place }] = await sql('select journal_place as place from database_identity');
  return Boolean(since) && isRunChecked && !isBefore(place, since);
}
