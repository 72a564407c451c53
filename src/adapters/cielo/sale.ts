import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Message } from '../../platform/message.ts';
import { excerpt } from '../../platform/text.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { type Denial, plain, readDenial, VELOCITY } from './codes.ts';
import { CIELO } from './messages.ts';
import { brandOf } from './spelling.ts';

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

const payment = z.object({
  PaymentId: saleId,
  Status: z.int(),
  Tid: optional,
  Amount: cents,
  // Only a later capture needs it, so one that cannot be read must not spoil the answer.
  CapturedAmount: cents.catch(undefined),
  CapturedDate: optional,
  VoidedAmount: cents,
  Chargebacks: z.array(z.object({ Amount: cents })).nullish(),
  ProofOfSale: optional,
  AuthorizationCode: optional,
  ReturnCode: optional,
  ProviderReturnCode: optional,
  MerchantAdviceCode: optional,
  CreditCard: z.object({ Brand: optional }).optional().catch(undefined),
  VelocityAnalysis: z.object({ ResultMessage: optional }).optional().catch(undefined),
  TryAutomaticCancellation: z.unknown().optional(),
});

/** Velocity stops a sale before the issuer sees it, and leaves it at the status of one that is not finished. */
function isScreenedOut(shown: z.infer<typeof payment>): boolean {
  const { Status, VelocityAnalysis, ReturnCode, ProviderReturnCode } = shown;
  const codes = [ReturnCode, ProviderReturnCode].map(plain);
  return Status === 0 && (VelocityAnalysis?.ResultMessage === 'Reject' || codes.includes(VELOCITY));
}

/** Cielo writes its times as `2026-09-18 10:00:03`, and names no zone. */
function timeOf(written: string | undefined): Date | undefined {
  const time = written ? DateTime.fromSQL(written, { zone: 'America/Sao_Paulo' }) : undefined;
  return time?.isValid ? time.toJSDate() : undefined;
}

function wordsOf(status: number, { returnCode: code, adviceCode }: Denial): Message {
  if (!code) return CIELO.status({ status });
  return adviceCode
    ? CIELO.statusWithAdvice({ status, code, advice: adviceCode })
    : CIELO.statusWithCode({ status, code });
}

export const sale: z.ZodType<ShownSale & { codes: Denial }> = z
  .object({ MerchantOrderId: optional, TryAutomaticCancellation: z.unknown().optional(), Payment: payment })
  .transform(({ MerchantOrderId, Payment, TryAutomaticCancellation }) => {
    const isStopped = isScreenedOut(Payment);
    const status = isStopped ? 'denied' : (STATUSES[Payment.Status] ?? 'unfinished');
    const codes: Denial = {
      returnCode: isStopped ? VELOCITY : Payment.ReturnCode,
      adviceCode: Payment.MerchantAdviceCode,
      brand: brandOf(Payment.CreditCard?.Brand ?? ''),
    };
    return {
      id: Payment.PaymentId,
      requestId: MerchantOrderId,
      tid: Payment.Tid || null,
      amountCents: Payment.Amount ?? undefined,
      status,
      isCancelling: Payment.TryAutomaticCancellation === true || TryAutomaticCancellation === true,
      nsu: Payment.ProofOfSale || undefined,
      authorizationCode: Payment.AuthorizationCode || undefined,
      ...(status === 'denied' && readDenial(codes)),
      capturedCents: Payment.CapturedAmount || undefined,
      capturedAt: timeOf(Payment.CapturedDate),
      voidedCents: Payment.VoidedAmount ?? undefined,
      chargedBackCents: Payment.Chargebacks?.reduce(
        (sum, { Amount }) => sum + (Amount ?? Payment.Amount ?? 0),
        0,
      ),
      codes,
      words: wordsOf(Payment.Status, codes),
    };
  });

const errorCode = z.union([
  z.object({ Code: scalar }).transform(({ Code }) => Code),
  z.object({ ReturnCode: scalar }).transform(({ ReturnCode }) => ReturnCode),
]);

/** Only the codes of an error are kept: its message may quote the request. */
export const errorCodes = z.union([z.array(errorCode).min(1), errorCode.transform((code) => [code])]);

/** Of a capture or a void. */
export const statusAnswer = z.object({ Status: z.int().optional().catch(undefined), ReturnCode: optional });
