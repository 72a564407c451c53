import { z } from 'zod';
import { failureOf } from '../../calls/http.ts';
import { readJsonAs } from '../../calls/json.ts';
import { CALL } from '../../calls/messages.ts';
import type { KnownSales, SalesFound, ShownSale } from '../../ports/acquirer.ts';
import type { Outcome, Read, SafeCall } from '../../ports/call.ts';
import { CIELO } from './messages.ts';
import { sale, saleId } from './sale.ts';
import { type CieloSettings, credentials } from './settings.ts';

// One request id has one sale, or a few. A longer list is not about it.
const MAX_SALES = 20;

const ids = z
  .array(z.object({ PaymentId: saleId }))
  .transform((sales) => sales.map(({ PaymentId }) => PaymentId));
const listing = z
  .union([
    z.object({ Payments: ids }).transform(({ Payments }) => Payments),
    z.object({ Payment: ids }).transform(({ Payment }) => Payment),
  ])
  .refine(({ length }) => length <= MAX_SALES, CIELO.tooManySales.code);

export async function hasSale(
  cielo: CieloSettings,
  call: SafeCall,
  requestId: string,
): Promise<Read<boolean>> {
  const listed = await listSaleIds(cielo, call, requestId);
  return listed.ok ? { ok: true, value: listed.value.length > 0 } : listed;
}

/** Takes one call for the list, and one for each sale. */
export async function findSales(
  cielo: CieloSettings,
  call: SafeCall,
  requestId: string,
  known: KnownSales,
): Promise<SalesFound> {
  const listed: Read<string[]> = known.seekOthers
    ? await listSaleIds(cielo, call, requestId)
    : { ok: true, value: [] };
  const found: SalesFound = listed.ok ? { sales: [] } : { sales: [], failure: listed.problem };

  const others = [...known.undenied, ...(listed.ok ? listed.value : [])].filter(
    (id) => ![...known.settled, ...known.kept].includes(id),
  );
  for (const id of new Set(others.length > 0 ? [...known.kept, ...others] : [])) {
    const shown = await findSale(cielo, call, id);
    if (shown.ok && shown.value) found.sales.push(shown.value);
    else if (shown.ok && known.mayBeForgotten)
      found.sales.push({ ...onlyListed(id), isForgotten: true, words: CIELO.tooOld() });
    else {
      found.failure = shown.ok ? CALL.status({ status: 404 }) : shown.problem;
      found.sales.push(onlyListed(id));
    }
  }
  return found;
}

export async function findSale(
  cielo: CieloSettings,
  call: SafeCall,
  id: string,
): Promise<Read<ShownSale | null>> {
  const outcome = await get(cielo, call, `/${id}`);
  if (outcome.kind === 'answered' && outcome.status === 404) return { ok: true, value: null };
  const shown = read(sale, outcome);
  if (!shown.ok) return shown;
  const { codes: _codes, ...found } = shown.value;
  return { ok: true, value: { ...found, id } };
}

/** A sale whose own query failed. That it exists is known, and must not be forgotten. */
function onlyListed(id: string): ShownSale {
  const unstated = { requestId: undefined, amountCents: undefined, tid: null };
  return { id, ...unstated, status: 'unfinished', isCancelling: false, words: CIELO.onlyListed() };
}

/** A 404 is "not found", though it may also mean the wrong host or store. The control tells them apart. */
async function listSaleIds(cielo: CieloSettings, call: SafeCall, requestId: string): Promise<Read<string[]>> {
  const outcome = await get(cielo, call, `?merchantOrderId=${requestId}`);
  return outcome.kind === 'answered' && outcome.status === 404
    ? { ok: true, value: [] }
    : read(listing, outcome);
}

function get(cielo: CieloSettings, call: SafeCall, what: string): Promise<Outcome> {
  return call({ method: 'GET', url: `${cielo.queryUrl}/1/sales${what}`, headers: credentials(cielo) });
}

function read<T>(schema: z.ZodType<T>, outcome: Outcome): Read<T> {
  if (outcome.kind !== 'answered' || outcome.status !== 200)
    return { ok: false, problem: failureOf(outcome) };
  const answer = readJsonAs(schema, outcome.text);
  return answer.ok ? answer : { ok: false, problem: CIELO.answeredUnreadably(answer) };
}
