import { z } from 'zod';
import { identifier } from '../platform/route.ts';
import { sku } from '../stock/routes.ts';

const NO_CARD_DATA = 'must not hold a card number: send a token';

function holdsNoCardNumber(text: string): boolean {
  const runs = z.guid().safeParse(text).success ? [] : (text.match(/\b[2-6](?:[ .-]?\d){12,18}\b/g) ?? []);
  return !runs.some((run) => passesLuhn(run.match(/\d/g) ?? []));
}

function passesLuhn(digits: string[]): boolean {
  const weighted = digits.toReversed().map((digit, index) => Number(digit) * (index % 2 === 1 ? 2 : 1));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

const token = z
  .string()
  .regex(/^[ -~]{1,200}$/, 'must be 1 to 200 printable ASCII characters')
  .refine((value) => !/^[\d .-]{12,30}$/.test(value) && holdsNoCardNumber(value), NO_CARD_DATA);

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
