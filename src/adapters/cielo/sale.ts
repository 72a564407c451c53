import { z } from 'zod';
import { SALE } from '../../platform/messages/payments.ts';
import { excerpt } from '../../platform/text.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { declineCodeOf } from './codes.ts';

const STATUSES: Record<number, ShownSale['status']> = {
  1: 'held',
  2: 'charged',
  3: 'denied',
  13: 'denied',
  10: 'voided',
  11: 'voided',
};

const scalar = z.union([z.string(), z.number()]).transform((value) => excerpt(String(value), 100));
const optional = scalar.optional().catch(undefined);

// An amount that cannot be read must not pass for one that was left out.
const cents = z
  .union([
    z.int(),
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
  ])
  .nullish();

export const saleId = z.string().regex(/^[\w-]{1,64}$/);

export const sale: z.ZodType<ShownSale> = z
  .object({
    MerchantOrderId: optional,
    TryAutomaticCancellation: z.unknown().optional(),
    Payment: z.object({
      PaymentId: saleId,
      Status: z.int(),
      Tid: optional,
      Amount: cents,
      VoidedAmount: cents,
      Chargebacks: z.array(z.object({ Amount: cents })).nullish(),
      ProofOfSale: optional,
      AuthorizationCode: optional,
      ReturnCode: optional,
      TryAutomaticCancellation: z.unknown().optional(),
    }),
  })
  .transform(({ MerchantOrderId, Payment, TryAutomaticCancellation }) => ({
    id: Payment.PaymentId,
    requestId: MerchantOrderId,
    tid: Payment.Tid || null,
    amountCents: Payment.Amount ?? undefined,
    status: STATUSES[Payment.Status] ?? 'unfinished',
    isCancelling: Payment.TryAutomaticCancellation === true || TryAutomaticCancellation === true,
    nsu: Payment.ProofOfSale || undefined,
    authorizationCode: Payment.AuthorizationCode || undefined,
    declineCode: STATUSES[Payment.Status] === 'denied' ? declineCodeOf(Payment.ReturnCode) : undefined,
    voidedCents: Payment.VoidedAmount ?? undefined,
    chargedBackCents: Payment.Chargebacks?.reduce(
      (sum, { Amount }) => sum + (Amount ?? Payment.Amount ?? 0),
      0,
    ),
    words: Payment.ReturnCode
      ? SALE.statusWithCode({ status: Payment.Status, code: Payment.ReturnCode })
      : SALE.status({ status: Payment.Status }),
  }));

/** Only the codes of an error are kept: its message may quote the request. */
export const errorCodes = z.union([
  z
    .array(z.object({ Code: scalar }))
    .min(1)
    .transform((errors) => errors.map(({ Code }) => Code)),
  z.object({ ReturnCode: scalar }).transform(({ ReturnCode }) => [ReturnCode]),
]);

export const voidAnswer = z.object({ Status: z.int().optional().catch(undefined), ReturnCode: optional });
