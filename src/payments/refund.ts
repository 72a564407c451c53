import { describeAnswer, voidRequest } from '../adapters/cielo/writes.ts';
import { paced } from '../core/pace.ts';
import { callOnce } from '../platform/call-once.ts';
import type { Context } from '../platform/context.ts';
import { backoff, earliest, HOUR, isDue, MINUTE, plus, SECOND } from '../platform/time.ts';
import type { Moment } from '../platform/transaction.ts';
import { note, type Payment, withSale } from './payment.ts';
import { changePayment } from './store.ts';

// Cielo asks for this much between two voids of one sale.
const VOID_GAP = 5 * SECOND;

/** Voids one sale if that is due. Whatever the answer, a query follows, and only that can make another void due. */
export async function voidSale(ctx: Context, id: string, saleId: string): Promise<void> {
  const { cielo } = ctx.settings;
  if (!cielo.merchantId) return;

  await callOnce(ctx, {
    limit: { name: 'cielo-void', timeout: cielo.timeout },
    async claim(tx, { leaseUntil }) {
      let voids = 0;
      await changePayment(tx, id, (payment) => {
        const sale = payment.sales.find((candidate) => candidate.id === saleId);
        if (!sale || !isDue(sale.voidDueAt, tx.now)) return payment;
        voids = sale.voids + 1;
        return afterVoid(
          withSale(payment, saleId, { voids, voidDueAt: null }),
          saleId,
          voids,
          leaseUntil,
          tx,
        );
      });
      return voids > 0 ? { request: voidRequest(cielo, saleId), voids } : undefined;
    },
    record: (tx, outcome, { voids }) =>
      changePayment(tx, id, (payment) => {
        const lastAnswer = describeAnswer(outcome);
        const noted = note(payment, { cause: 'void', detail: lastAnswer });
        const isLatest = payment.sales.some(
          (sale) => sale.id === saleId && sale.voids === voids && !sale.voidDueAt,
        );
        return isLatest
          ? afterVoid(
              withSale(noted, saleId, { lastAnswer }),
              saleId,
              voids,
              plus(tx.now, paced(tx.settings, SECOND)),
              tx,
            )
          : noted;
      }),
  });
}

// A sale may not be voidable until the next day, so voids go on for good, at least hourly by default.
function afterVoid(
  payment: Payment,
  saleId: string,
  voids: number,
  endsAt: Date,
  { settings }: Moment,
): Payment {
  const nextVoidAt = plus(
    endsAt,
    Math.max(VOID_GAP, backoff(voids, paced(settings, MINUTE), paced(settings, HOUR))),
  );
  return { ...withSale(payment, saleId, { nextVoidAt }), dueAt: earliest(endsAt, payment.dueAt ?? endsAt) };
}
