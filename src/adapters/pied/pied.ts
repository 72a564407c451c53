import { hash } from 'node:crypto';
import { DateTime } from 'luxon';
import { z } from 'zod';
import { retryAfterMs } from '../../calls/http.ts';
import { isTooDeep, readJson } from '../../calls/json.ts';
import { baseUrl, duration, token, words } from '../../platform/config/formats.ts';
import type { Reader } from '../../platform/config/reader.ts';
import type { Message } from '../../platform/message.ts';
import { DAY } from '../../platform/time.ts';
import type { Answer, SafeCall } from '../../ports/call.ts';
import type { ListedOrder, Listing, ListQuery, OrderApi, OrderSource } from '../../ports/order-source.ts';
import { codeOf, originalOf, readEvent } from './events.ts';
import { PIED } from './messages.ts';
import { skimEvent } from './skim.ts';
import { latestTime, zonedTime } from './times.ts';

/** The most that PIED puts on a page. */
const PAGE_SIZE = 50;

// A page of 50 orders of 500 lines each is about 5 MB.
const MAX_PAGE_BYTES = 16 * 1024 * 1024;

interface PiedSettings {
  apiUrl: string;
  token: string | undefined;
  timeout: number;
  /** The values of `dealStatus` that count as removed. */
  cancelledStatuses: string[];
}

export function readPiedSettings({ read }: Reader): PiedSettings {
  const env = read('pied', {
    PIED_API_TOKEN: {
      format: token,
      meaning: 'Without it, Vigia neither polls PIED nor fetches orders.',
    },
    PIED_API_URL: {
      format: baseUrl,
      default: 'https://piedadmin.com.br/api/v1',
      meaning: 'Answers of both v1 and v2 are understood.',
    },
    PIED_TIMEOUT: { format: duration('5m'), default: '15s', meaning: 'The wait for one answer.' },
    PIED_CANCELLED_STATUSES: {
      format: words,
      meaning:
        'A list of further values of `dealStatus` that mean cancelled. Letter case and accents are ignored.',
    },
  });
  return {
    apiUrl: env.PIED_API_URL,
    token: env.PIED_API_TOKEN,
    timeout: env.PIED_TIMEOUT,
    cancelledStatuses: env.PIED_CANCELLED_STATUSES ?? [],
  };
}

/** `zone` is that of a time which names none. */
export function piedSource(pied: PiedSettings, zone: string): OrderSource {
  const api: OrderApi = {
    timeout: pied.timeout,
    pageSize: PAGE_SIZE,
    // The filter starts a day early, and counts whole days in an unknown zone.
    filterSlack: 3 * DAY,
    list: (call, query) => listOrders(pied, zone, call, query),
  };
  return {
    readEvent: (event) => readEvent(event, zone, pied.cancelledStatuses),
    originalOf,
    skimEvent,
    ...(pied.token && { api }),
  };
}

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
function dateFilter(time: Date, isNarrow = false): { lastUpdateAfter: string } {
  const day = DateTime.fromJSDate(time, { zone: 'America/Sao_Paulo' }).minus({ days: isNarrow ? 0 : 1 });
  return { lastUpdateAfter: day.toFormat('yyyy-MM-dd') };
}

async function listOrders(
  pied: PiedSettings,
  zone: string,
  call: SafeCall,
  query: ListQuery,
): Promise<Listing> {
  const { page, limit = PAGE_SIZE, filter } = query;
  const search = new URLSearchParams(
    'code' in filter ? filter : dateFilter(filter.changedSince, filter.isNarrow),
  );
  const outcome = await call({
    method: 'GET',
    url: `${pied.apiUrl}/requests/order/${page}/${limit}?${search.toString()}`,
    headers: { authorization: `Bearer ${pied.token}`, accept: 'application/json' },
    maxAnswerBytes: MAX_PAGE_BYTES,
  });
  return outcome.kind === 'answered' ? readListing(outcome, zone) : failed(PIED.noAnswer(outcome));
}

function readListing(answer: Answer, zone: string): Listing {
  const { status, text } = answer;
  if (status === 429) {
    const [limit] = /hardLimit|timeLimit/.exec(text) ?? [];
    const reason = limit ? PIED.throttled({ limit }) : PIED.rateLimited();
    return { kind: 'throttled', reason, waitMs: retryAfterMs(answer) };
  }
  if (status === 401 || status === 403)
    return failed(PIED.wrongSetting({ status, setting: 'PIED_API_TOKEN' }));
  if (status === 404) return failed(PIED.wrongSetting({ status, setting: 'PIED_API_URL' }));
  if (status !== 200) return failed(PIED.failed({ status }));

  const json = readJson(text);
  if (!json.ok) return failed(PIED.unreadable(json));
  const { data } = envelope.safeParse(json.value);
  if (!data) return failed(PIED.noList());

  // An order too deep to write out again is kept as the page that it came in.
  const orders = data.items.map((order) => ({
    code: codeOf(order),
    ...timesOf(order, zone),
    fingerprint: fingerprintOf(order),
    body: bodyOf(isTooDeep(order) ? text : JSON.stringify(order), answer),
  }));
  return { kind: 'page', orders, total: data.totalItems };
}

/** An order that held bytes which are not UTF-8 gets such bytes again, so that it is unreadable and the others are not. */
function bodyOf(json: string, { isGarbled }: Answer): Buffer {
  return Buffer.from(json, isGarbled && json.includes('\ufffd') ? 'latin1' : 'utf8');
}

const written = z.string().nullable().catch(null);
const dated = z
  .object({ lastUpdate: written, orderCreated: written })
  .catch({ lastUpdate: null, orderCreated: null });

function timesOf(
  order: unknown,
  zone: string,
): Pick<ListedOrder, 'lastUpdate' | 'changedAt' | 'presumedUpdate'> {
  const { lastUpdate, orderCreated } = dated.parse(order);
  const toDate = (time: number | null): Date | null => (time ? new Date(time) : null);
  return {
    lastUpdate: toDate(zonedTime(lastUpdate)),
    changedAt: toDate(Math.max(zonedTime(lastUpdate) ?? 0, zonedTime(orderCreated) ?? 0)),
    presumedUpdate: toDate(latestTime(lastUpdate, zone)),
  };
}

// Fields that webhooks carry too. Others, such as `apiSent`, may change with no webhook.
const scalar = z.union([z.string(), z.number()]).nullable().catch(null);
const told = z
  .object({
    lastUpdate: scalar,
    dealStatus: scalar,
    stockStatus: scalar,
    finalValue: scalar,
    payment: z.object({ status: scalar }).nullable().catch(null),
  })
  .nullable()
  .catch(null);

function fingerprintOf(order: unknown): string {
  return hash('sha1', JSON.stringify(told.parse(order)), 'base64url');
}

function failed(reason: Message): Listing {
  return { kind: 'failed', reason };
}
