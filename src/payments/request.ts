import { z } from 'zod';
import { emailField } from '../platform/email-address.ts';
import { FIELD } from '../platform/fields.ts';
import { actionBody, identifier } from '../platform/http/route.ts';
import { checkedKind, taxIdField } from '../platform/tax-id.ts';
import { skuField } from './stock/stock.ts';

const NO_CARD_DATA = 'must not hold a card number: send a token';

// One number in ten passes the Luhn check, so a card number must also have some brand's prefix and length.
const CARD_SHAPES = [
  /^4(\d{12}|\d{15}|\d{18})$/, // Visa
  /^(5[1-5]|2[2-7])\d{14}$/, // Mastercard
  /^3[47]\d{13}$/, // American Express
  /^3[0689]\d{12,17}$/, // Diners, and some of Hipercard
  /^(35|5[06-8]|6\d)\d{14,17}$/, // JCB, Elo, Aura, Maestro, Discover, Hipercard
];

function isCardNumber(digits: string): boolean {
  // A CNPJ is as long as a Diners card.
  return (
    CARD_SHAPES.some((shape) => shape.test(digits)) && passesLuhn(digits) && checkedKind(digits) !== 'cnpj'
  );
}

function holdsNoCardNumber(text: string): boolean {
  const runs = z.guid().safeParse(text).success ? [] : (text.match(/\b[2-6](?:[ .-]?\d){12,18}\b/g) ?? []);
  return !runs.some((run) => isCardNumber(run.replace(/\D/g, '')));
}

function passesLuhn(digits: string): boolean {
  const weighted = digits
    .split('')
    .toReversed()
    .map((digit, index) => Number(digit) * (index % 2 === 1 ? 2 : 1));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

/** A form sends a box that was left empty as "", and many programs send what they lack as null. */
function optional<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> {
  return z
    .preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional())
    .optional();
}

const token = z
  .string()
  .regex(/^[ -~]{1,200}$/, 'must be 1 to 200 printable ASCII characters')
  .refine((value) => !/^[\d .-]{12,30}$/.test(value) && holdsNoCardNumber(value), NO_CARD_DATA);

const visible = (maxLength: number): z.ZodString =>
  z
    .string()
    .regex(new RegExp(`^[!-~]{1,${maxLength}}$`), `must be 1 to ${maxLength} printable ASCII characters`);

const authentication = z.strictObject({
  eci: z.string().regex(/^\d{1,2}$/, 'must be one or two digits, as a string'),
  cavv: optional(visible(100)),
  xid: optional(visible(100)),
  version: optional(visible(10)),
  referenceId: optional(visible(100)),
  dataOnly: optional(z.boolean()),
});

const MAX_METADATA_BYTES = 4096;
const MAX_METADATA_DEPTH = 5;

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((part) => isShallow(part, levels - 1));
}

const metadata = z
  .record(z.string(), z.unknown())
  .refine((value) => isShallow(value, MAX_METADATA_DEPTH), {
    message: `must be at most ${MAX_METADATA_DEPTH} levels deep`,
    abort: true,
  })
  .refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
    `must be at most ${MAX_METADATA_BYTES} bytes as JSON`,
  )
  .refine((value) => !/\\u(0000|d[89a-f])/.test(JSON.stringify(value)), 'must hold only valid text')
  .refine(
    (value) =>
      holdsNoCardNumber(JSON.stringify(value).replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi, '')),
    NO_CARD_DATA,
  )
  .describe("The shop's own data, which comes back in every answer and event");

// Keep the order of the fields: a payment's content is hashed to recognise its repeat.
export const paymentRequest = z
  .strictObject({
    purchaseId: identifier(100),
    // Ten million reais. Anything near it is a mistake of units.
    amountCents: z.int().min(1).max(1_000_000_000),
    installments: z.int().min(1).max(24).default(1),
    customer: z.strictObject({
      name: identifier(255).refine(holdsNoCardNumber, NO_CARD_DATA),
      taxId: optional(taxIdField),
      email: optional(emailField),
    }),
    card: z
      .strictObject({
        token: optional(token),
        paymentToken: optional(token),
        brand: z.string().regex(/^[A-Za-z][A-Za-z ]{1,29}$/, 'must be a name such as Visa or Master'),
        securityCode: optional(z.string().regex(/^\d{3,4}$/, 'must be 3 or 4 digits, as a string')),
        usage: optional(z.enum(['first', 'used'])).describe(
          'Whether this is the first sale on a stored card',
        ),
      })
      .refine((card) => (card.token === undefined) !== (card.paymentToken === undefined), {
        path: ['token'],
        message: 'give either token or paymentToken',
      }),
    softDescriptor: optional(
      z.string().regex(/^[A-Za-z0-9 ]{1,13}$/, 'must be 1 to 13 letters, digits or spaces'),
    ).describe("Shown on the customer's bill"),
    authentication: optional(authentication).describe('The result of 3-D Secure'),
    metadata: optional(metadata),
    items: z
      .array(z.strictObject({ sku: skuField, quantity: z.int().min(1).max(1_000_000) }))
      .max(500)
      .default([]),
    capture: z
      .enum(['automatic', 'manual'])
      .default('automatic')
      .describe('With `manual` the card only holds the amount, until you capture it'),
  })
  .meta({ title: 'PaymentRequest' });

export type PaymentRequest = z.infer<typeof paymentRequest>;

export const idempotencyHeader = z.object({
  'Idempotency-Key': z
    .string(FIELD.required.code)
    .overwrite((key) => key.replace(/^"(.*)"$/, '$1'))
    .regex(/^[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters'),
});

export const refundRequest = actionBody
  .partial()
  .extend({ amountCents: z.int().min(1).optional().describe('Leave it out for all that is left') })
  .meta({ title: 'RefundRequest' });

export const captureRequest = actionBody
  .partial()
  .extend({ amountCents: z.int().min(1).optional().describe('Leave it out for the whole amount') })
  .meta({ title: 'CaptureRequest' });
