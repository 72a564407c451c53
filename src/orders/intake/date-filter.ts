import { plus } from '../../platform/time.ts';
import type { ListedOrder } from '../../ports/order-source.ts';
import { CLOCK_SLACK } from './poll-items.ts';
import type { Poll } from './poll-store.ts';

// PIED's date filter may leave out the day that it names, so a wide poll names the day before, and reads up to two
// days of orders. A narrow one names the day itself, and needs a control: if it lists an order last changed before
// the poll's cursor, then the filter lets through everything since.

export function isNarrow({ filter }: Pick<Poll, 'filter'>): boolean {
  return filter === 'narrow' || filter === 'proven';
}

/** What a page shows about the filter. A poll that is `widened` reads again from its first page. */
export function filterAfter(
  { filter, since }: Pick<Poll, 'filter' | 'since'>,
  orders: readonly ListedOrder[],
  isLastPage: boolean,
): Poll['filter'] {
  if (filter !== 'narrow') return filter;
  const controlBefore = plus(since, -CLOCK_SLACK);
  if (orders.some(({ lastUpdate }) => lastUpdate !== null && lastUpdate <= controlBefore)) return 'proven';
  return isLastPage || orders.every(({ lastUpdate }) => lastUpdate === null) ? 'widened' : 'narrow';
}
