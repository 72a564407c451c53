import type { Reply } from '../server.ts';
import type { PiedOrder } from './orders.ts';

/** What PIED's documents leave open. Each reading can be played. */
export interface Readings {
  envelope: 'v1' | 'v2';
  sort: 'oldest-first' | 'newest-first' | 'last-changed-first' | 'last-changed-last';
  honoursCodeFilter: boolean;
  dateFilter: 'inclusive' | 'exclusive' | 'ignored';
}

const MAX_PAGE_SIZE = 50;

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

const SORTS: Record<Readings['sort'], (a: PiedOrder, b: PiedOrder) => number> = {
  'oldest-first': (a, b) => compare(a.orderCreated, b.orderCreated),
  'newest-first': (a, b) => compare(b.orderCreated, a.orderCreated),
  'last-changed-first': (a, b) => compare(b.lastUpdate, a.lastUpdate),
  'last-changed-last': (a, b) => compare(a.lastUpdate, b.lastUpdate),
};

export function listPage(
  orders: Map<string, PiedOrder>,
  readings: Readings,
  page: number,
  limit: number,
  query: URLSearchParams,
): Reply {
  const size = Math.min(limit, MAX_PAGE_SIZE);
  const matching = matchingOrders(orders, readings, query).sort(SORTS[readings.sort]);
  const items = matching.slice((page - 1) * size, page * size);
  const totalItems = matching.length;
  return {
    status: 200,
    body:
      readings.envelope === 'v1' ? { error: null, data: { items, totalItems } } : { data: items, totalItems },
  };
}

function matchingOrders(
  orders: Map<string, PiedOrder>,
  readings: Readings,
  query: URLSearchParams,
): PiedOrder[] {
  const code = query.get('code');
  if (code !== null && readings.honoursCodeFilter) return [orders.get(code) ?? []].flat();
  const day = query.get('lastUpdateAfter');
  if (day === null || readings.dateFilter === 'ignored') return [...orders.values()];
  const least = readings.dateFilter === 'inclusive' ? 0 : 1;
  return [...orders.values()].filter(({ lastUpdate }) => compare(lastUpdate.slice(0, 10), day) >= least);
}
