import { z } from 'zod';
import type { Explanation } from '../cases/queries.ts';
import { listOrderDifferences } from '../orders/checks/queries.ts';
import { checksUnderWay } from '../orders/checks/store.ts';
import { listPaymentDifferences } from '../payments/movements/queries.ts';
import type { PaymentSums } from '../payments/movements/sums.ts';
import { DIVERGENCE_KINDS } from '../payments/statements/finding.ts';
import { statementTotals } from '../payments/statements/lines.ts';
import { amount } from '../platform/amount.ts';
import type { DayRange } from '../platform/days.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Proof } from './proof.ts';
import { readProof, VERDICTS } from './proof.ts';

const LISTED = 10_000;

const verdict = z.enum(VERDICTS);

const wing = z.object({
  verdict,
  lacks: z
    .array(z.string())
    .describe('The evidence that is lacking. A statement is named with its day, as `statement:2026-09-18`'),
  differenceCount: z
    .int()
    .describe(`\`differences\` has the first ${LISTED}, with the unexplained ones first`),
  days: z.array(z.object({ day: z.string(), verdict })).describe('From the day on which Vigia began'),
});

const difference = z.object({ day: z.string(), explained: z.boolean(), caseId: z.int().nullable() });

const ordersView = wing.extend({
  checkedAt: z.date().nullable().describe('When the oldest of its days was last checked'),
  paid: amount.describe('The sum of the next four'),
  inErp: amount,
  dismissed: amount.describe('Dismissed by a person or taken back in PIED, and with no sale in the ERP'),
  waiting: amount.describe('On their way, or not yet seen in the ERP'),
  differing: amount,
  backlog: amount.describe('Paid before Vigia was looking, and not part of `paid`'),
  differences: z.array(
    difference.extend({
      code: z.string(),
      kind: z.enum(['missing', 'duplicate', 'total', 'cancelled', 'not-sent', 'no-longer-paid']),
      piedCents: z.int().nullable(),
      erpCents: z
        .int()
        .nullable()
        .describe('Of one copy. It is 0 if the ERP has no sale, and null if the ERP did not say'),
      copies: z.int().nullable(),
    }),
  ),
});

const paymentsView = wing.extend({
  charged: amount,
  refunded: amount,
  chargedBack: amount,
  statement: statementTotals.describe("Vigia's sales alone, each on the day that Vigia's record gives it"),
  awaitingStatement: amount.describe('Charges, refunds and chargebacks that a later file should show'),
  voidedAtOnce: amount.describe('Charges that were voided on their own day, and are in no file'),
  unexplainedCents: z.int().describe('The sum of `cents` over the differences that are not explained'),
  differences: z.array(
    difference.extend({
      kind: z.enum(DIVERGENCE_KINDS),
      paymentId: z.string().nullable(),
      purchaseId: z.string().nullable(),
      requestId: z.string(),
      cents: z.int().describe("How much more the statements leave the merchant than Vigia's record does"),
      recordedCents: z.int(),
      listedCents: z.int(),
    }),
  ),
});

export const proofView = z
  .object({
    from: z.string(),
    to: z.string(),
    checking: z.boolean().describe('Whether a check of any of these days is under way'),
    orders: ordersView.nullable(),
    payments: paymentsView.nullable(),
  })
  .meta({ title: 'Proof' });

export type ProofView = z.infer<typeof proofView>;

/** What `GET /v1/proof` answers. */
export async function readProofView(ctx: Runtime, period: DayRange): Promise<ProofView> {
  // First, so that whoever waits for a check to end never reads what stood before it.
  const checking = (await checksUnderWay(ctx, period)).length > 0;
  const { orders, payments } = await readProof(ctx, period);
  const explaining = <Row extends Explanation>(rows: Row[]): object[] =>
    rows.map((row) => ({ ...row, explained: row.closedBy !== null }));
  return proofView.parse({
    ...period,
    checking,
    orders: orders && {
      ...headOf(orders),
      ...orders.sums,
      checkedAt: orders.checkedAt,
      differences: explaining(await listOrderDifferences(ctx, period, LISTED)),
    },
    payments: payments && {
      ...headOf(payments),
      ...payments.sums,
      statement: statementTotalsOf(payments.sums),
      awaitingStatement: payments.sums.awaited,
      unexplainedCents: payments.unexplained.cents,
      differences: explaining(await listPaymentDifferences(ctx.db, period, LISTED)),
    },
  });
}

function headOf({
  verdict,
  lacks,
  differences,
  days,
}: NonNullable<Proof['orders' | 'payments']>): z.infer<typeof wing> {
  const named = lacks.flatMap(({ lack, days }) =>
    lack === 'statement' ? days.map((day) => `${lack}:${day}`) : lack,
  );
  return { verdict, lacks: named, differenceCount: differences, days };
}

export function statementTotalsOf(sums: PaymentSums): z.infer<typeof statementTotals> {
  return {
    charged: sums.listedCharged,
    refunded: sums.listedRefunded,
    chargedBack: sums.listedChargedBack,
    feesCents: sums.fees.cents,
    netCents: sums.net.cents,
    withoutFees: sums.withoutFees,
  };
}
