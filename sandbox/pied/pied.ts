import { createFaults, type Faults } from '../faults.ts';
import { replying, type Server, serve, type Wait } from '../server.ts';
import { listPage, type Readings } from './listing.ts';
import { createMeter, type Meter } from './meter.ts';
import { type PiedOrder, sampleOrder, thin } from './orders.ts';
import { createWebhook, type Webhook } from './webhook.ts';

export interface SimulatedPied extends Server {
  token: string;
  readings: Readings;
  webhook: Webhook;
  meter: Meter;
  orders: Map<string, PiedOrder>;
  calls: { page: number; code: string | null; lastUpdateAfter: string | null; at: number }[];
  /** Keyed by the code asked for. */
  fetches: Faults;
  /** Keyed by the page's number. */
  pages: Faults;
  /** Creates or changes an order, and sends no webhook. */
  put: (code: string, fields?: Partial<PiedOrder>) => PiedOrder;
  /** Creates or changes an order, and sends its webhook. */
  save: (code: string, fields?: Partial<PiedOrder>) => Promise<number | undefined>;
  pay: (code: string, fields?: Partial<PiedOrder>) => Promise<number | undefined>;
}

export const PAID = { payment: { type: 'pix', status: 'received' } };

export async function startPied(now: () => Date = () => new Date(), wait?: Wait): Promise<SimulatedPied> {
  const server = await serve(({ url, headers }) => {
    const [, page, limit] = /^\/requests\/order\/(\d+)\/(\d+)$/.exec(url.pathname) ?? [];
    if (!page) return replying(404);
    if (headers.authorization !== `Bearer ${pied.token}`) return replying(401, { error: 'unauthorized' });
    const query = url.searchParams;
    const code = query.get('code');
    pied.calls.push({
      page: Number(page),
      code,
      lastUpdateAfter: query.get('lastUpdateAfter'),
      at: now().getTime(),
    });
    return {
      act: () =>
        pied.meter.charge() ?? listPage(pied.orders, pied.readings, Number(page), Number(limit), query),
      fault: code === null ? pied.pages.take(page) : pied.fetches.take(code),
    };
  }, wait);

  const pied: SimulatedPied = {
    ...server,
    token: 'pied-sandbox-token',
    readings: {
      envelope: 'v1',
      sort: 'newest-first',
      honoursCodeFilter: true,
      dateFilter: 'inclusive',
      filterZone: 'utc',
      times: 'zoned',
    },
    webhook: createWebhook(),
    meter: createMeter(now),
    orders: new Map(),
    calls: [],
    fetches: createFaults(),
    pages: createFaults(),
    put(code, fields) {
      const order = {
        ...(pied.orders.get(code) ?? sampleOrder(code, now())),
        lastUpdate: now().toISOString(),
        ...fields,
      };
      pied.orders.set(code, order);
      return order;
    },
    save(code, fields) {
      const event = pied.orders.has(code) ? 'order.updated' : 'order.created';
      return pied.webhook.send(event, thin(pied.put(code, fields)));
    },
    pay: (code, fields) => pied.save(code, { ...PAID, ...fields }),
  };
  return pied;
}
