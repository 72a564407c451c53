import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { SHOP_TOKEN } from '../../sandbox/world.ts';
import { eventually } from '../support/eventually.ts';
import { scratchFile, test } from '../support/fixtures.ts';
import { launch, ROOT } from '../support/processes.ts';

// It compiles only if the generated names and types are what a shop's developer would write against.
const SHOP = `
import { Api, type Payment, type PaymentEvent, type PaymentRequest } from './Api.js';

export async function trade(baseUrl: string, token: string) {
  const { v1: api } = new Api({ baseUrl, securityWorker: () => ({ headers: { authorization: 'Bearer ' + token } }) });
  const under = (key: string) => ({ headers: { 'Idempotency-Key': key, Prefer: 'wait=20' } });
  const request: PaymentRequest = {
    purchaseId: 'cart-1',
    amountCents: 10000,
    customer: { name: 'Cliente Exemplo' },
    card: { token: 'approved', brand: 'Visa', securityCode: '123' },
  };
  const [first, repeat] = [await api.createPayment(request, under('pay')), await api.createPayment(request, under('pay'))];
  const payment: Payment = first.data;
  const refunds: string[] = [];
  for (const amountCents of [1000, 2500]) refunds.push((await api.createRefund(payment.id, { amountCents }, under('part-' + amountCents))).data.refund.state);
  const lookUp = async () => (await api.listPayments({ purchaseId: 'cart-1' })).data.items;
  return { statuses: [first.status, repeat.status], payment, refunds, lookUp };
}

export const summaryOf = (event: PaymentEvent) => [event.type, event.refund?.amountCents, event.data.refundedCents];

export const retryTimeOf = (payment: Payment): string | null => payment.retryAfter;
`;

test('a client generated from /openapi.json runs a checkout, a repeat, two partial refunds and a lookup', async ({
  startLive,
  onTestFinished,
}) => {
  const fleet = await startLive({ env: { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '10s' } });
  const document = scratchFile(
    { onTestFinished },
    (await fleet.asShop('GET', '/openapi.json')).text,
    'openapi.json',
  );
  const folder = dirname(document);
  writeFileSync(join(folder, 'shop.ts'), SHOP);
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  const steps = [
    ['swagger-typescript-api', 'generate', '--path', document, '--output', folder, '--silent'],
    ['tsc', '--strict', '--module', 'nodenext', '--target', 'es2022', 'shop.ts'],
  ];
  for (const [program, ...args] of steps) {
    const step = launch(`${ROOT}node_modules/.bin/${program}`, args, {}, { cwd: folder });
    expect([await step.exited, step.stdout + step.stderr]).toEqual([0, '']);
  }

  const { trade, summaryOf } = await import(join(folder, 'shop.js'));
  const { lookUp, ...traded } = await trade(fleet.url, SHOP_TOKEN);
  expect(traded).toMatchObject({
    statuses: [202, 200],
    payment: { state: 'confirmed' },
    refunds: ['pending', 'pending'],
  });
  await eventually(async () =>
    expect(await lookUp()).toMatchObject([{ id: traded.payment.id, refundedCents: 3500 }]),
  );

  const verified = () =>
    fleet.shop.received.map(({ body, headers }) =>
      summaryOf(new Webhook(fleet.env.SHOP_WEBHOOK_SECRET).verify(body, headers)),
    );
  await eventually(() =>
    expect(verified().filter(([type]) => type !== 'payment.refund_requested')).toEqual([
      ['payment.confirmed', undefined, 0],
      ['payment.refund_completed', 1000, 1000],
      ['payment.refund_completed', 2500, 3500],
    ]),
  );
  expect(fleet.cielo.sales).toHaveLength(1);
});
