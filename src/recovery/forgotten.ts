import { sql } from 'kysely';
import { z } from 'zod';
import { CALLS_IN_REDIS } from '../calls/call-log.ts';
import { safeCallIn } from '../calls/engine.ts';
import { REQUEST_ID_PREFIX } from '../calls/request-id.ts';
import { idsOf, requireAcquirer } from '../payments/accept.ts';
import { findSalesOf, NO_SALES_KNOWN } from '../payments/sales/asking.ts';
import type { Database } from '../platform/db/database.ts';
import { FIELD } from '../platform/fields.ts';
import { Problem } from '../platform/http/problem.ts';
import { inEnglish, textOf } from '../platform/message.ts';
import type { Runtime } from '../ports/runtime.ts';

// Two ways to find what the database has forgotten: the calls that Redis remembered, and asking the acquirer.

export const forgottenCall = z.object({
  kind: z.enum(['insert', 'sale', 'void']),
  subject: z.string().describe("The order's code, or the payment's id"),
  at: z.date(),
  requestId: z.string().nullable(),
  purchaseId: z.string().nullable(),
  amountCents: z.int().nullable(),
  state: z.string().nullable().describe('Of the order or payment now. Null if Vigia still does not know it'),
});

export type ForgottenCall = z.infer<typeof forgottenCall>;

/** Newest first. With `since`, only those made after it. */
export async function forgottenCalls(db: Database, since: Date | null = null): Promise<ForgottenCall[]> {
  const { rows } = await sql<ForgottenCall>`
    select kind, subject, at, request_id, purchase_id, amount_cents,
      case when kind = 'insert' then (select state from orders where code = subject)
        else (select state from payments where id = subject::uuid) end as state
    from forgotten_calls where at >= coalesce(${since}::timestamptz, '-infinity')
    order by at desc limit ${CALLS_IN_REDIS}`.execute(db);
  return rows;
}

export const salesQuery = z.object({
  requestId: z
    .string()
    .trim()
    .toUpperCase()
    .regex(new RegExp(`^${REQUEST_ID_PREFIX}[0-9A-Z]{18}$`), FIELD.notRequestId.code)
    .optional(),
  key: z.string().max(255).optional().describe("The shop's Idempotency-Key"),
  purchaseId: z.string().max(100).optional(),
});

export const salesFound = z.object({
  requestId: z.string(),
  paymentId: z.string().nullable().describe('Null if Vigia has no payment under that request id'),
  sales: z.array(
    z.object({ tid: z.string().nullable(), amountCents: z.int().optional(), status: z.string() }),
  ),
});

export type SalesFound = z.infer<typeof salesFound>;

/** Asks the acquirer about a payment, whether or not Vigia knows it. It changes nothing. */
export async function findSales(
  ctx: Runtime,
  { key, purchaseId, ...query }: z.infer<typeof salesQuery>,
): Promise<SalesFound> {
  const acquirer = requireAcquirer(ctx);
  const requestId = query.requestId ?? (key && purchaseId && idsOf(key, purchaseId).requestId);
  if (!requestId)
    throw new Problem(400, 'invalid-request', {
      en: 'Give a requestId, or both key and purchaseId.',
      ptBR: 'Informe a requisição, ou a chave e a compra.',
    });

  const call = safeCallIn(ctx, acquirer.limits.query);
  const { sales, failure } = await findSalesOf(call, acquirer, requestId, NO_SALES_KNOWN);
  if (failure)
    throw new Problem(502, 'no-answer', {
      en: `${acquirer.name} did not answer: ${inEnglish(failure)}`,
      ptBR: `${acquirer.name} não respondeu: ${textOf(failure).ptBR}`,
    });
  const payment = await ctx.db
    .selectFrom('payments')
    .select('id')
    .where('requestId', '=', requestId)
    .executeTakeFirst();
  return salesFound.parse({ requestId, paymentId: payment?.id ?? null, sales });
}
