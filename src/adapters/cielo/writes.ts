import { failureOf, isSuccess, type Outcome, type Request } from '../../platform/outbound.ts';
import type { Settings } from '../../platform/settings.ts';
import { readJsonAs } from '../json.ts';
import { errorCodes, type Sighting, sale } from './sale.ts';

type Cielo = Settings['cielo'];

/** One of the two tokens is set. A payment token works once. */
export interface Card {
  token?: string | undefined;
  paymentToken?: string | undefined;
  brand: string;
}

export interface Charge {
  requestId: string;
  amountCents: number;
  installments: number;
  customerName: string;
}

export type SaleAnswer = { words: string } & (
  | { kind: 'sale'; sale: Sighting }
  /** `refused` is about this request, `turned-away` about the merchant. Neither made a sale. */
  | { kind: 'refused' | 'turned-away' | 'never-left' | 'unknown' }
);

export function credentials({ merchantId, merchantKey }: Cielo): Record<string, string | undefined> {
  return { MerchantId: merchantId, MerchantKey: merchantKey };
}

export function saleRequest(cielo: Cielo, charge: Charge, { token, paymentToken, brand }: Card): Request {
  const isMastercard = /^master/i.test(brand);
  const body = {
    MerchantOrderId: charge.requestId,
    Customer: { Name: charge.customerName },
    Payment: {
      Type: 'CreditCard',
      Amount: charge.amountCents,
      Installments: charge.installments,
      Capture: true,
      CreditCard: { CardToken: token, PaymentToken: paymentToken, Brand: isMastercard ? 'Master' : brand },
      // Mastercard wants to know who starts a sale on a stored card: here, the cardholder.
      ...(isMastercard &&
        token && { InitiatedTransactionIndicator: { Category: 'C1', SubCategory: 'CredentialsOnFile' } }),
    },
  };
  return {
    method: 'POST',
    url: `${cielo.apiUrl}/1/sales/`,
    headers: credentials(cielo),
    body: JSON.stringify(body),
  };
}

// With these codes Cielo says to query before anything else, whatever the status beside them.
const QUERY_FIRST = /BP ?90[01]/;

export function readSaleAnswer(outcome: Outcome): SaleAnswer {
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words: outcome.reason };
  if (isSuccess(outcome)) {
    const read = readJsonAs(sale, outcome.text);
    if (!read.ok) return { kind: 'unknown', words: `HTTP ${outcome.status} with no sale in it` };
    const { status, words } = read.value;
    return {
      kind: 'sale',
      words,
      sale: { ...read.value, status: QUERY_FIRST.test(words) ? 'unfinished' : status },
    };
  }

  const words = describeAnswer(outcome);
  if (QUERY_FIRST.test(words)) return { kind: 'unknown', words };
  if (outcome.status === 400) return { kind: 'refused', words };
  return { kind: [401, 403, 404, 405].includes(outcome.status) ? 'turned-away' : 'unknown', words };
}

/** With no amount: partial voids add up, so a repeat with one would refund twice. */
export function voidRequest(cielo: Cielo, saleId: string): Request {
  return { method: 'PUT', url: `${cielo.apiUrl}/1/sales/${saleId}/void`, headers: credentials(cielo) };
}

/** For people only. No answer to a void proves anything; a query does. */
export function describeAnswer(outcome: Outcome): string {
  const codes = outcome.kind === 'answered' ? readJsonAs(errorCodes, outcome.text) : undefined;
  return failureOf(outcome) + (codes?.ok ? `, code ${codes.value}` : '');
}
