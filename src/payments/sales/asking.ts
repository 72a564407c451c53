import type { Asking } from '../../calls/ask.ts';
import type { Clue } from '../../calls/inquiry.ts';
import type { Acquirer, KnownSales, SalesFound } from '../../ports/acquirer.ts';
import type { SafeCall } from '../../ports/call.ts';
import { PAYMENT } from '../messages.ts';

// The parts of a question to the acquirer about one request id.

export const NO_SALES_KNOWN: KnownSales = { undenied: [], settled: [], kept: [], seekOthers: true };

export async function findSalesOf(
  call: SafeCall,
  acquirer: Acquirer,
  requestId: string,
  known: KnownSales,
): Promise<SalesFound> {
  const found = await acquirer.findSales(call, requestId, known);
  // Another request's sale must be neither kept nor voided, and an answer that holds one proves nothing.
  const sales = found.sales.filter((sale) => (sale.requestId ?? requestId) === requestId);
  return sales.length === found.sales.length ? found : { sales, failure: PAYMENT.anothersSale() };
}

export function controlAt(acquirer: Acquirer): Asking<SalesFound>['control'] {
  return {
    isFound: (call, requestId) => acquirer.hasSale(call, requestId).then((has) => has.ok && has.value),
    maxAge: acquirer.queryMemory,
  };
}

export function clueOf({ sales, failure }: SalesFound): Clue {
  if (sales.length > 0) return 'found';
  return failure ? 'no-answer' : 'missed';
}
