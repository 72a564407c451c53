import { z } from 'zod';
import { identifier } from '../platform/route.ts';
import { sku } from '../stock/routes.ts';

const NO_CARD_DATA = 'must not hold a card number: send a token';
const holdsNoCardNumber = (text: string): boolean => !/(\d[ .-]?){13}/.test(text);

const token = z
  .string()
  .regex(/^[ -~]{1,200}$/, 'must be 1 to 200 printable ASCII characters')
  .refine((value) => !/^[\d .-]{12,30}$/.test(value), NO_CARD_DATA);

export const paymentRequest = z.strictObject({
  purchaseId: identifier(100),
  // Ten million reais. Anything near it is a mistake of units.
  amountCents: z.int().min(1).max(1_000_000_000),
  installments: z.int().min(1).max(12).default(1),
  customer: z.strictObject({ name: identifier(255).refine(holdsNoCardNumber, NO_CARD_DATA) }),
  card: z
    .strictObject({
      token: token.optional(),
      paymentToken: token.optional(),
      brand: z.string().regex(/^[A-Za-z][A-Za-z ]{1,19}$/, 'must be a name such as Visa or Master'),
    })
    .refine((card) => (card.token === undefined) !== (card.paymentToken === undefined), {
      path: ['token'],
      message: 'give either token or paymentToken',
    }),
  items: z
    .array(z.strictObject({ sku, quantity: z.int().min(1).max(1_000_000) }))
    .max(500)
    .default([]),
});

export type PaymentRequest = z.infer<typeof paymentRequest>;

export const idempotencyHeader = z.object({
  'Idempotency-Key': z
    .string('is required')
    .overwrite((key) => key.replace(/^"(.*)"$/, '$1'))
    .regex(/^[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters'),
});
