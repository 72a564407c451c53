import { isUnavailable } from './db/database.ts';

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/**
 * Works on a batch as one, and if that fails, on each item alone, so that one bad item holds up no other.
 * Gives those that failed alone. `work` must be safe to repeat.
 */
export async function togetherOrApart<T>(
  items: readonly T[],
  work: (items: readonly T[]) => Promise<unknown>,
): Promise<{ item: T; error: unknown }[]> {
  try {
    await work(items);
    return [];
  } catch (error) {
    if (isUnavailable(error)) throw error;
    if (items.length === 1) return items.map((item) => ({ item, error }));
    const failures = [];
    for (const item of items) failures.push(...(await togetherOrApart([item], work)));
    return failures;
  }
}
