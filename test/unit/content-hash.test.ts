import { expect, test } from 'vitest';
import { z } from 'zod';
import { contentHashOf } from '../../src/payments/content-hash.ts';
import { paymentRequest } from '../../src/payments/request.ts';

const PLAIN = {
  purchaseId: 'cart-1',
  amountCents: 129_900,
  customer: { name: 'Cliente Exemplo' },
  card: { token: 'a-token', brand: 'Visa' },
};
const FULL = {
  ...PLAIN,
  installments: 3,
  customer: { name: 'Cliente Exemplo', taxId: '529.982.247-25', email: 'cliente@example.com' },
  card: { ...PLAIN.card, securityCode: '123', usage: 'first' },
  authentication: { eci: '5', dataOnly: false },
  metadata: { b: 1, a: [null] },
  items: [{ sku: 'MOD-550', quantity: 2 }],
};

const hashOf = (body, schema = paymentRequest) => contentHashOf(schema, schema.parse(body));

test('a request hashes as release 0.2.0 hashed it', () => {
  expect([PLAIN, FULL].map((body) => hashOf(body))).toEqual([
    'lKmv6WfIkdX_WwEcSnBcTV-nTV5-OAxVpiGMUFX9iKc',
    'zmgotbP--2WU6xQzN8eOUs-eCdcuV9WLafmVzqWahkg',
  ]);
});

test('a new field with a default changes the hash only of a request that gives it another value', () => {
  const { card, items } = paymentRequest.shape;
  const grown = paymentRequest.extend({
    capture: z.enum(['automatic', 'manual']).default('automatic'),
    card: card.safeExtend({ isDebit: z.boolean().default(false) }),
    items: z.array(items.unwrap().element.extend({ isGift: z.boolean().default(false) })).default([]),
  });
  expect([hashOf(FULL, grown), hashOf({ ...FULL, capture: 'automatic' }, grown)]).toEqual([
    hashOf(FULL),
    hashOf(FULL),
  ]);
  expect(hashOf({ ...FULL, capture: 'manual' }, grown)).not.toBe(hashOf(FULL));
});
