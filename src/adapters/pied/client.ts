import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import { type Answer, deadlineIn, retryAfterMs } from '../../platform/outbound.ts';
import { isTooDeep, readJson } from '../json.ts';
import { codeOf } from './events.ts';
import { zonedTime } from './times.ts';

/** The most that PIED puts on a page. */
export const PAGE_SIZE = 50;

export interface ListQuery {
  page: number;
  limit?: number;
  filter: { code: string } | { lastUpdateAfter: string };
}

/** One order of a page, unread but for its code, so that a malformed one spoils no other. */
export interface ListedOrder {
  code: string | undefined;
  /** By PIED's own clock, and only from times that name their zone. */
  lastUpdate: Date | null;
  changedAt: Date | null;
  body: Buffer;
}

export type Listing =
  | { kind: 'page'; orders: ListedOrder[]; total: number }
  | { kind: 'throttled'; reason: string; waitMs: number | undefined }
  | { kind: 'failed'; reason: string };

const items = z.array(z.unknown());
const count = z.int().nonnegative();

const envelope = z.union([
  z
    .object({ data: items, totalItems: count })
    .transform(({ data, totalItems }) => ({ items: data, totalItems })),
  z
    .object({
      error: z
        .unknown()
        .refine((error) => !error)
        .optional(),
      data: z.object({ items, totalItems: count }),
    })
    .transform(({ data }) => data),
]);

/** The filter takes a date, and may leave that day out. A day early in Brazil holds under every reading. */
export function changedSince(time: Date): ListQuery['filter'] {
  const day = DateTime.fromJSDate(time, { zone: 'America/Sao_Paulo' }).minus({ days: 1 });
  return { lastUpdateAfter: day.toFormat('yyyy-MM-dd') };
}

export async function listOrders(
  { settings, http }: Pick<Context, 'settings' | 'http'>,
  query: ListQuery,
): Promise<Listing> {
  const { apiUrl, token, timeout } = settings.pied;
  const { page, limit = PAGE_SIZE, filter } = query;
  const url = `${apiUrl}/requests/order/${page}/${limit}?${new URLSearchParams(filter).toString()}`;
  const headers = { authorization: `Bearer ${token}`, accept: 'application/json' };
  const outcome = await http.call({ method: 'GET', url, headers }, deadlineIn(timeout));
  return outcome.kind === 'answered' ? readListing(outcome) : failed(`gave no answer (${outcome.reason})`);
}

function readListing(answer: Answer): Listing {
  const { status, text } = answer;
  if (status === 429) {
    const cause = /hardLimit|timeLimit/.exec(text)?.[0] ?? 'rate limit';
    return { kind: 'throttled', reason: `PIED answered HTTP 429 (${cause})`, waitMs: retryAfterMs(answer) };
  }
  if (status === 401 || status === 403) return failed(`answered HTTP ${status}: check PIED_API_TOKEN`);
  if (status === 404) return failed('answered HTTP 404: check PIED_API_URL');
  if (status !== 200) return failed(`answered HTTP ${status}`);

  const json = readJson(text);
  if (!json.ok) return failed(`answered 200, but ${json.problem}`);
  const { data } = envelope.safeParse(json.value);
  if (!data) return failed('answered 200 with an error, or with no list of orders');

  // An order too deep to write out again is kept as the page that it came in.
  const orders = data.items.map((order) => ({
    code: codeOf(order),
    ...timesOf(order),
    body: Buffer.from(isTooDeep(order) ? text : JSON.stringify(order)),
  }));
  return { kind: 'page', orders, total: data.totalItems };
}

const zoned = z.string().transform(zonedTime).nullable().catch(null);
const dated = z
  .object({ lastUpdate: zoned, orderCreated: zoned })
  .catch({ lastUpdate: null, orderCreated: null });

function timesOf(order: unknown): Pick<ListedOrder, 'lastUpdate' | 'changedAt'> {
  const { lastUpdate, orderCreated } = dated.parse(order);
  const toDate = (time: number | null): Date | null => (time ? new Date(time) : null);
  return { lastUpdate: toDate(lastUpdate), changedAt: toDate(Math.max(lastUpdate ?? 0, orderCreated ?? 0)) };
}

function failed(what: string): Listing {
  return { kind: 'failed', reason: `PIED ${what}` };
}
