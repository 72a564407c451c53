import { sql } from 'kysely';
import { z } from 'zod';
import { safeCallIn } from '../calls/engine.ts';
import { REQUEST_ID_PREFIX } from '../calls/request-id.ts';
import { idsOf, requireAcquirer } from '../payments/accept.ts';
import { capturedCentsOf } from '../payments/captures/shown.ts';
import { findSalesOf, NO_SALES_KNOWN } from '../payments/sales/asking.ts';
import type { Database } from '../platform/db/database.ts';
import { FIELD } from '../platform/fields.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Rewind } from '../platform/journal/gap.ts';
import { inEnglish, textOf } from '../platform/message.ts';
import type { ShownSale } from '../ports/acquirer.ts';
import type { Runtime } from '../ports/runtime.ts';

// Two ways to find what the database has forgotten: the calls that the journal had, and asking the acquirer.

export const forgottenCall = z.object({
  kind: z.enum(['insert', 'sale', 'capture', 'void']),
  subject: z.string().describe("The order's code, or the payment's id"),
  at: z.date(),
  requestId: z.string().nullable(),
  purchaseId: z.string().nullable(),
  amountCents: z.int().nullable(),
  state: z.string().describe('Of the order or payment now'),
});

export type ForgottenCall = z.infer<typeof forgottenCall>;

export const MOST_CALLS = 2000;

/** The newest of those that were put back. */
export async function forgottenCalls(db: Database, rewind: Rewind | undefined): Promise<ForgottenCall[]> {
  if (!rewind?.copyFrom) return [];
  const { rows } = await sql<ForgottenCall>`
    select kind, subject, sent_at as at, request_id, purchase_id, coalesce(orders.state, payments.state) as state,
      case kind when 'capture' then capture_cents else amount_cents end as amount_cents
    from (
      select * from calls where id is not null and sent_at between ${rewind.copyFrom} and ${rewind.noticedAt}
      order by sent_at desc limit ${sql.lit(MOST_CALLS)}) as made
    left join orders on kind = 'insert' and code = subject
    left join payments on payments.id = case when kind <> 'insert' then subject::uuid end
    order by sent_at desc`.execute(db);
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

type SalesFound = z.infer<typeof salesFound>;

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
  return salesFound.parse({ requestId, paymentId: payment?.id ?? null, sales: sales.map(asCaptured) });
}

function asCaptured(sale: ShownSale): ShownSale {
  return { ...sale, amountCents: capturedCentsOf(sale) ?? sale.amountCents };
}
