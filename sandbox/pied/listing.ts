import type { Reply } from '../server.ts';
import type { PiedOrder } from './orders.ts';

/** What PIED's documents leave open. Each reading can be played. */
export interface Readings {
  envelope: 'v1' | 'v2';
  sort: 'oldest-first' | 'newest-first' | 'last-changed-first' | 'last-changed-last';
  honoursCodeFilter: boolean;
  dateFilter: 'inclusive' | 'exclusive' | 'ignored';
  /** Where the filter's days begin. */
  filterZone: 'utc' | 'brazil';
  /** How a listed order gives its times. Those with no zone are Brazil's, to the minute. */
  times: 'zoned' | 'no-zone' | 'no-last-update';
}

const MAX_PAGE_SIZE = 50;

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

const SORTS: Record<Readings['sort'], (a: PiedOrder, b: PiedOrder) => number> = {
  'oldest-first': (a, b) => compare(a.orderCreated, b.orderCreated),
  'newest-first': (a, b) => compare(b.orderCreated, a.orderCreated),
  'last-changed-first': (a, b) => compare(b.lastUpdate, a.lastUpdate),
  'last-changed-last': (a, b) => compare(a.lastUpdate, b.lastUpdate),
};

const BRAZIL_BEHIND_MS = 3 * 3_600_000;

const inBrazil = (time: string): string =>
  new Date(Date.parse(time) - BRAZIL_BEHIND_MS).toISOString().slice(0, 16);

const TIMES: Record<Readings['times'], (order: PiedOrder) => object> = {
  zoned: (order) => order,
  'no-zone': (order) => ({
    ...order,
    lastUpdate: inBrazil(order.lastUpdate),
    orderCreated: inBrazil(order.orderCreated),
  }),
  'no-last-update': ({ lastUpdate: _lastUpdate, ...order }) => order,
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
  const items = matching.slice((page - 1) * size, page * size).map(TIMES[readings.times]);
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
  const dayOf = (time: string): string =>
    (readings.filterZone === 'utc' ? time : inBrazil(time)).slice(0, 10);
  return [...orders.values()].filter(({ lastUpdate }) => compare(dayOf(lastUpdate), day) >= least);
}
