import { z } from 'zod';
import { excerpt } from '../../platform/text.ts';

/** A sale as the acquirer showed it. */
export interface Sighting {
  id: string;
  requestId: string | undefined;
  tid: string | null;
  amountCents: number | undefined;
  status: 'unfinished' | 'denied' | 'held' | 'charged' | 'voided';
  /** The acquirer means to void it by itself. */
  isCancelling: boolean;
  words: string;
}

const STATUSES: Record<number, Sighting['status']> = {
  1: 'held',
  2: 'charged',
  3: 'denied',
  13: 'denied',
  10: 'voided',
  11: 'voided',
};

const scalar = z.union([z.string(), z.number()]).transform((value) => excerpt(String(value), 100));
const optional = scalar.optional().catch(undefined);

export const saleId = z.string().regex(/^[\w-]{1,64}$/);

export const sale: z.ZodType<Sighting> = z
  .object({
    MerchantOrderId: optional,
    TryAutomaticCancellation: z.unknown().optional(),
    Payment: z.object({
      PaymentId: saleId,
      Status: z.int(),
      Tid: optional,
      Amount: z.int().optional().catch(undefined),
      ReturnCode: optional,
      TryAutomaticCancellation: z.unknown().optional(),
    }),
  })
  .transform(({ MerchantOrderId, Payment, TryAutomaticCancellation }) => ({
    id: Payment.PaymentId,
    requestId: MerchantOrderId,
    tid: Payment.Tid || null,
    amountCents: Payment.Amount,
    status: STATUSES[Payment.Status] ?? 'unfinished',
    isCancelling: Payment.TryAutomaticCancellation === true || TryAutomaticCancellation === true,
    words: `status ${Payment.Status}${Payment.ReturnCode ? `, return code ${Payment.ReturnCode}` : ''}`,
  }));

/** Only the codes of an error are kept: its message may quote the request. */
export const errorCodes = z.union([
  z
    .array(z.object({ Code: scalar }))
    .min(1)
    .transform((errors) => errors.map(({ Code }) => Code).join(', ')),
  z.object({ ReturnCode: scalar }).transform(({ ReturnCode }) => ReturnCode),
]);
