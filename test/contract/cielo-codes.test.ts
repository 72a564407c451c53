import { describe, expect } from 'vitest';
import { newRequestId } from '../../src/calls/request-id.ts';
import { NO_SALES_KNOWN } from '../../src/payments/sales/asking.ts';
import { DAY, HOUR } from '../../src/platform/time.ts';
import { test } from '../support/fixtures.ts';
import { wired } from './support.ts';

async function open(onTestFinished) {
  const { world, systems, call } = await wired({ onTestFinished });
  const { acquirer } = systems;
  const requestId = newRequestId();
  const charge = { requestId, amountCents: 129_900, installments: 1, customerName: 'Cliente Exemplo' };
  return {
    cielo: world.cielo,
    sell: async (token, brand = 'Visa') =>
      acquirer.readSale(await call(acquirer.saleRequest(charge, { token, brand }))),
    find: async () => (await acquirer.findSales(call, requestId, NO_SALES_KNOWN)).sales,
    giveBack: async (id) => acquirer.readVoid(await call(acquirer.voidRequest(id))),
  };
}

const ERROR_BODIES = [
  (code) => [{ Code: code }],
  (code) => ({ ReturnCode: String(code) }),
  (code) => [{ ReturnCode: code }],
];

describe("Cielo's", () => {
  test.for([
    ['Master', 'denied-51-03', 'use-another-card'],
    ['Master', 'denied-51-3', 'use-another-card'],
    ['Master', 'denied-91-21', 'use-another-card'],
    ['Master', 'denied-51-40', 'use-another-card'],
    ['Master', 'denied-51-41', 'use-another-card'],
    ['Master', 'denied-91-02', 'try-later', 72 * HOUR],
    ['Master', 'denied-51-24', 'try-later', HOUR],
    ['Master', 'denied-51-25', 'try-later', DAY],
    ['Master', 'denied-51-26', 'try-later', 2 * DAY],
    ['Master', 'denied-51-27', 'try-later', 4 * DAY],
    ['Master', 'denied-51-28', 'try-later', 6 * DAY],
    ['Master', 'denied-51-29', 'try-later', 8 * DAY],
    ['Master', 'denied-51-30', 'try-later', 10 * DAY],
    ['Master', 'denied-79-01', 'check-details'],
    ['Master', 'denied-82-02', 'try-later', 72 * HOUR],
    ['Master', 'denied-83-03', 'use-another-card'],
    ['Master', 'denied-51-43', 'try-later'],
    ['Master', 'denied-91-99', 'try-again'],
    ['Master', 'denied-GF-02', 'merchant-problem'],
    ['Master', 'denied-82', 'use-another-card'],
    ['Visa', 'denied-82', 'check-details'],
    ['Master', 'denied-62', 'use-another-card'],
    ['Visa', 'denied-62', 'try-later'],
    ['Elo', 'denied-62', 'try-later'],
    ['Master', 'denied-63', 'check-details'],
    ['Elo', 'denied-63', 'check-details'],
    ['Visa', 'denied-63', 'use-another-card'],
    ['Amex', 'denied-A5', 'try-later'],
    ['Amex', 'denied-A1', 'try-again'],
    ['Amex', 'denied-AE', 'try-again'],
    ['Amex', 'denied-BV', 'check-details'],
    ['Amex', 'denied-08', 'check-details'],
    ['Amex', 'denied-8', 'check-details'],
    ['Amex', 'denied-DA', 'merchant-problem'],
    ['Visa', 'denied-999', 'try-later', DAY],
    ['Visa', 'denied-EE', 'check-details'],
    ...['EB', 'GD', 'GT', 'GK', 'BP176', '002'].map((code) => ['Visa', `denied-${code}`, 'merchant-problem']),
    ['Visa', 'denied-02', 'use-another-card'],
    ['Visa', 'velocity', 'try-later', HOUR],
  ])(
    'denial of a %s card as %s means %s, in its answer and in a query',
    async ([brand, token, declineCode, retryIn], { onTestFinished }) => {
      const { sell, find } = await open(onTestFinished);
      const shown = [(await sell(token, brand)).sale, ...(await find())];
      const meant = ['denied', declineCode, retryIn];
      expect(shown.map((sale) => [sale.status, sale.declineCode, sale.retryIn])).toEqual([meant, meant]);
    },
  );

  test.for([
    [{ Status: 0, ReturnCode: 'BP 171' }, 'denied'],
    [{ Status: 0, ProviderReturnCode: 'BP171' }, 'denied'],
    [{ Status: 0, VelocityAnalysis: { ResultMessage: 'Reject' } }, 'denied'],
    [{ Status: 0, VelocityAnalysis: { ResultMessage: 'Accept' } }, 'unfinished'],
    [{ Status: 2, VelocityAnalysis: { ResultMessage: 'Reject' } }, 'charged'],
    [{ Status: 2, MerchantAdviceCode: '1', VelocityAnalysis: null, CreditCard: null }, 'charged'],
    // Mastercard took it for the repeat of a sale that was approved, or whose outcome it does not know.
    [{ Status: 3, ReturnCode: '05', MerchantAdviceCode: '06' }, 'unfinished'],
    [{ Status: 3, ReturnCode: '05', MerchantAdviceCode: '8' }, 'unfinished'],
    [{ Status: 3, ReturnCode: '05', MerchantAdviceCode: '07' }, 'denied'],
  ])('answer %j is a sale that is %s', async ([fields, status], { onTestFinished }) => {
    const { cielo, sell } = await open(onTestFinished);
    cielo.saleFaults.always({ answer: { status: 201, body: { Payment: { PaymentId: 'a', ...fields } } } });
    expect((await sell('approved')).sale.status).toBe(status);
  });

  test.for([
    [126, 'refused'],
    [302, 'unknown'],
    ...[101, 171, 172, 181, 298].map((code) => [code, 'turned-away']),
  ])('error %s to a sale is %s', async ([code, kind], { onTestFinished }) => {
    const { cielo, sell } = await open(onTestFinished);
    for (const bodyOf of ERROR_BODIES) {
      cielo.saleFaults.always({ answer: { status: 400, body: bodyOf(code) } });
      expect((await sell('approved')).kind).toBe(kind);
    }
  });

  test.for([
    ...[101, 102, 108, 120, 121, 130].map((code) => [code, 'refused', 'final']),
    ...[115, 132, 171, 301].map((code) => [code, 'refused', undefined]),
    [311, 'final', undefined],
    [312, 'final', undefined],
    [309, undefined, undefined],
    [340, undefined, 'tomorrow'],
  ])(
    'code %s to a void is %s in a 400, and %s in a 200',
    async ([code, asError, asReturnCode], { onTestFinished }) => {
      const { cielo, sell, giveBack } = await open(onTestFinished);
      const { id } = (await sell('approved')).sale;
      for (const bodyOf of ERROR_BODIES) {
        cielo.voidFaults.always({ answer: { status: 400, body: bodyOf(code) } });
        expect((await giveBack(id)).result).toBe(asError);
      }
      cielo.voidFaults.always({ answer: { status: 200, body: { Status: 2, ReturnCode: String(code) } } });
      expect((await giveBack(id)).result).toBe(asReturnCode);
    },
  );

  test.for([
    [1, 329, 'done'],
    [1, 331, 'final'],
    [12, 689, 'done'],
    [12, 691, 'final'],
  ])(
    'void of a sale in %s instalments, %s days old, is %s',
    async ([installments, days, result], { onTestFinished }) => {
      const { cielo, giveBack } = await open(onTestFinished);
      const at = Date.now() - days * DAY;
      const { paymentId } = cielo.add({ merchantOrderId: 'old', amount: 129_900, installments, at });
      expect((await giveBack(paymentId)).result).toBe(result);
    },
  );
});
