import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import { callLimited } from '../../platform/limiter.ts';
import { failureOf, type Outcome, type Request } from '../../platform/outbound.ts';
import type { Settings } from '../../platform/settings.ts';
import { SECOND } from '../../platform/time.ts';
import { type Read, readJsonAs } from '../json.ts';
import { type Sighting, sale, saleId } from './sale.ts';
import { credentials } from './writes.ts';

/** What asking about one request id came to. With a `failure`, there may be sales beyond those shown. */
export interface SalesFound {
  sales: Sighting[];
  failure?: string;
}

const ids = z
  .array(z.object({ PaymentId: saleId }))
  .transform((sales) => sales.map(({ PaymentId }) => PaymentId));
const listing = z.union([
  z.object({ Payments: ids }).transform(({ Payments }) => Payments),
  z.object({ Payment: ids }).transform(({ Payment }) => Payment),
]);

// One request id has one sale, or a few. A longer list is not about it.
const MAX_SALES = 20;

export function listRequest(cielo: Settings['cielo'], requestId: string): Request {
  return {
    method: 'GET',
    url: `${cielo.queryUrl}/1/sales?merchantOrderId=${requestId}`,
    headers: credentials(cielo),
  };
}

/** A 404 is a miss, though it may also mean the wrong host or store: that is what a control is for. */
export function readSaleIds(outcome: Outcome): Read<string[]> {
  if (outcome.kind === 'answered' && outcome.status === 404) return { ok: true, value: [] };
  return read(
    listing.refine(({ length }) => length <= MAX_SALES, 'too many sales'),
    outcome,
  );
}

export async function listSaleIds(ctx: Context, requestId: string): Promise<Read<string[]>> {
  return readSaleIds(await query(ctx, listRequest(ctx.settings.cielo, requestId)));
}

export interface KnownSales {
  /** Asked for by their ids, though the list may lag. */
  undenied: string[];
  /** Not asked for again. */
  settled: string[];
  /** Asked for again only beside another: the merchant may have voided this one of the two. */
  kept: string[];
  /** Whether to look for others, which takes one call more. */
  seekOthers: boolean;
}

/** Takes one call for the list, and one for each sale. */
export async function findSales(ctx: Context, requestId: string, known: KnownSales): Promise<SalesFound> {
  const { cielo } = ctx.settings;
  const listed: Read<string[]> = known.seekOthers
    ? await listSaleIds(ctx, requestId)
    : { ok: true, value: [] };
  const found: SalesFound = listed.ok ? { sales: [] } : { sales: [], failure: listed.problem };

  const others = [...known.undenied, ...(listed.ok ? listed.value : [])].filter(
    (id) => ![...known.settled, ...known.kept].includes(id),
  );
  for (const id of new Set(others.length > 0 ? [...known.kept, ...others] : [])) {
    const shown = read(
      sale,
      await query(ctx, {
        method: 'GET',
        url: `${cielo.queryUrl}/1/sales/${id}`,
        headers: credentials(cielo),
      }),
    );
    if (!shown.ok) {
      found.failure = shown.problem;
      // That it exists is known, and must not be forgotten.
      found.sales.push({
        id,
        requestId,
        tid: null,
        amountCents: undefined,
        status: 'unfinished',
        isCancelling: false,
        words: 'listed',
      });
    } else if ((shown.value.requestId ?? requestId) !== requestId)
      found.failure = "the acquirer listed another request's sale";
    else found.sales.push({ ...shown.value, id });
  }
  return found;
}

function query(ctx: Context, request: Request): Promise<Outcome> {
  const { cielo, grace } = ctx.settings;
  // A failing acquirer gets a quarter of the queries, so that asking does not prolong its trouble.
  const failureCost = Math.max(SECOND, Math.min(4 * SECOND, grace));
  return callLimited(
    ctx,
    { name: 'cielo-query', perSecond: cielo.queryRateLimit, timeout: cielo.timeout, failureCost },
    request,
  );
}

function read<T>(schema: z.ZodType<T>, outcome: Outcome): Read<T> {
  if (outcome.kind !== 'answered' || outcome.status !== 200)
    return { ok: false, problem: failureOf(outcome) };
  const answer = readJsonAs(schema, outcome.text);
  return answer.ok ? answer : { ok: false, problem: `HTTP 200, but ${answer.problem}` };
}
