import { failureOf, isSuccess } from '../../calls/http.ts';
import { readJsonAs } from '../../calls/json.ts';
import type { Message } from '../../platform/message.ts';
import type { CaptureAnswer, Card, Charge, SaleAnswer, VoidAnswer } from '../../ports/acquirer.ts';
import type { Outcome, Request } from '../../ports/call.ts';
import { errorOf, resultOfVoid, resultOfVoidError } from './codes.ts';
import { CIELO } from './messages.ts';
import { errorCodes, sale, statusAnswer } from './sale.ts';
import { type CieloSettings, credentials } from './settings.ts';
import { brandOf, emailOf, nameOf } from './spelling.ts';

// Every sale on a stored card goes as one that its holder starts, on no schedule. Mastercard wants that said twice.
const CARD_ON_FILE = { first: { Usage: 'First' }, used: { Usage: 'Used', Reason: 'Unscheduled' } };
const BY_CARDHOLDER = { Category: 'C1', Subcategory: 'CredentialsOnFile' };

export function saleRequest(cielo: CieloSettings, charge: Charge, card: Card): Request {
  const { token, usage, authentication: threeDs } = card;
  const taxId = charge.customerTaxId ?? undefined;
  // A payment that an earlier release accepted may have any brand, or any name.
  const brand = brandOf(card.brand) ?? card.brand;
  const body = {
    MerchantOrderId: charge.requestId,
    Customer: {
      Name: nameOf(charge.customerName) || charge.customerName,
      Identity: taxId,
      IdentityType: taxId && (taxId.length === 11 ? 'CPF' : 'CNPJ'),
      Email: emailOf(charge.customerEmail ?? ''),
    },
    Payment: {
      Type: 'CreditCard',
      Amount: charge.amountCents,
      Installments: charge.installments,
      Capture: !charge.isManual,
      SoftDescriptor: card.softDescriptor,
      CreditCard: {
        CardToken: token,
        PaymentToken: card.paymentToken,
        Brand: brand,
        SecurityCode: card.securityCode,
        CardOnFile: usage && CARD_ON_FILE[usage],
      },
      ...(brand === 'Master' && (token || usage) && { InitiatedTransactionIndicator: BY_CARDHOLDER }),
      ...(threeDs && {
        Authenticate: !threeDs.dataOnly,
        ExternalAuthentication: {
          Eci: threeDs.eci,
          Cavv: threeDs.cavv,
          Xid: threeDs.xid,
          Version: threeDs.version,
          ReferenceId: threeDs.referenceId,
          DataOnly: threeDs.dataOnly,
        },
      }),
    },
  };
  return {
    method: 'POST',
    url: `${cielo.apiUrl}/1/sales/`,
    headers: credentials(cielo),
    body: JSON.stringify(body),
    // Hundreds of sales may be out at once, and an answer is some 2 KiB.
    maxAnswerBytes: 64 * 1024,
  };
}

// With these codes Cielo says to query before anything else, whatever the status beside them. Mastercard's
// advice 06 or 08 calls the sale a repeat of one that was approved, or may have been.
const QUERY_FIRST = { code: /BP ?90[01]/, advice: /^0?[68]$/ };

// The request was turned back at the door.
const UNREAD = [401, 403, 405];

export function readSale(outcome: Outcome): SaleAnswer {
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words: outcome.reason };
  if (isSuccess(outcome)) {
    const read = readJsonAs(sale, outcome.text);
    if (!read.ok) return { kind: 'unknown', words: CIELO.noSaleInIt(outcome) };
    const {
      codes: { returnCode = '', adviceCode = '' },
      ...shown
    } = read.value;
    const mustQuery = QUERY_FIRST.code.test(returnCode) || QUERY_FIRST.advice.test(adviceCode);
    return {
      kind: 'sale',
      words: shown.words,
      sale: { ...shown, status: mustQuery ? 'unfinished' : shown.status },
    };
  }

  const words = describeAnswer(outcome);
  const errors = codesOf(outcome).map(errorOf);
  // An earlier sale under this request id may stand.
  if (codesOf(outcome).some((code) => QUERY_FIRST.code.test(code)) || errors.includes('repeat'))
    return { kind: 'unknown', words };
  if (outcome.status === 400) return { kind: errors.includes('merchant') ? 'turned-away' : 'refused', words };
  return { kind: [...UNREAD, 404].includes(outcome.status) ? 'turned-away' : 'unknown', words };
}

function changeOf(cielo: CieloSettings, path: string, amountCents: number | undefined): Request {
  const amount = amountCents === undefined ? '' : `?amount=${amountCents}`;
  return { method: 'PUT', url: `${cielo.apiUrl}/1/sales/${path}${amount}`, headers: credentials(cielo) };
}

export function captureRequest(cielo: CieloSettings, saleId: string, amountCents?: number): Request {
  return changeOf(cielo, `${saleId}/capture`, amountCents);
}

/** Any other answer leaves it open. The repeat of a capture that worked gets error 308, and BP902 follows one that may yet. */
export function readCapture(outcome: Outcome): CaptureAnswer {
  const words = describeAnswer(outcome);
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words };
  const read = readJsonAs(statusAnswer, outcome.text);
  if (isSuccess(outcome) && read.ok && read.value.Status === 2) return { kind: 'done', words };

  const errors = outcome.status === 400 ? codesOf(outcome).map(errorOf) : [];
  if (UNREAD.includes(outcome.status) || errors.includes('merchant')) return { kind: 'turned-away', words };
  if (errors.includes('no-capture')) return { kind: 'final', words };
  return { kind: 'unknown', isAnswered: outcome.status < 500 && codesOf(outcome).length > 0, words };
}

export function voidRequest(cielo: CieloSettings, saleId: string, amountCents?: number): Request {
  return changeOf(cielo, `${saleId}/void`, amountCents);
}

export function readVoid(outcome: Outcome, isPartial = false): VoidAnswer {
  const words = describeAnswer(outcome);
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words };
  if (outcome.status >= 500) return { kind: 'unknown', words };
  if (UNREAD.includes(outcome.status)) return { kind: 'answered', result: 'refused', words };
  if (!isSuccess(outcome)) return { kind: 'answered', result: resultOfVoidError(codesOf(outcome)), words };

  const read = readJsonAs(statusAnswer, outcome.text);
  const isVoided = read.ok && [10, 11].includes(read.value.Status ?? 0);
  const result = isVoided ? 'done' : resultOfVoid(codesOf(outcome)[0], isPartial);
  // A whole void that worked says so in its status.
  const isBelied = result === 'done' && !isVoided && !isPartial;
  return { kind: 'answered', result: isBelied ? undefined : result, words };
}

function codesOf(outcome: Outcome): string[] {
  const codes = outcome.kind === 'answered' ? readJsonAs(errorCodes, outcome.text) : undefined;
  return codes?.ok ? codes.value : [];
}

function describeAnswer(outcome: Outcome): Message {
  const codes = codesOf(outcome);
  return outcome.kind === 'answered' && codes.length > 0
    ? CIELO.answeredWithCode({ status: outcome.status, codes: codes.join(', ') })
    : failureOf(outcome);
}
