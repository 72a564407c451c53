import type { OrderDay, OrderLack, OrderPlace } from '../orders/checks/queries.ts';
import { ORDER_PLACES, readOrderDays } from '../orders/checks/queries.ts';
import { takesOrders } from '../orders/wing.ts';
import type { PaymentDay } from '../payments/movements/queries.ts';
import { readPaymentDays } from '../payments/movements/queries.ts';
import type { PaymentSums } from '../payments/movements/sums.ts';
import { addSums } from '../payments/movements/sums.ts';
import type { Amount } from '../platform/amount.ts';
import { totalOf } from '../platform/amount.ts';
import type { DayRange } from '../platform/days.ts';
import { earliestOf } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';

// The proof of a period is the sum of its days. Each wing works out its own days, and this gives the verdicts.

export const VERDICTS = ['agrees', 'explained', 'disagrees', 'cannot-tell'] as const;

export type ProofVerdict = (typeof VERDICTS)[number];

/** `before-vigia` is a period that ended before Vigia had any order or payment to watch. */
export type ProofLack = OrderLack | PaymentDay['lacks'][number] | 'before-vigia';

/** One wing, for a period. `days` leaves out those before Vigia began. */
export interface WingProof<Day, Sums> {
  verdict: ProofVerdict;
  /** Each with the days that it holds for. */
  lacks: { lack: ProofLack; days: string[] }[];
  sums: Sums;
  differences: number;
  unexplained: Amount;
  days: (Day & { verdict: ProofVerdict })[];
}

export type OrderSums = Record<OrderPlace | 'paid', Amount>;

/** A wing that is not set up is null. */
export interface Proof extends DayRange {
  /** `checkedAt` is when the oldest of its days was last checked. */
  orders: (WingProof<OrderDay, OrderSums> & { checkedAt: Date | null }) | null;
  payments: WingProof<PaymentDay, PaymentSums> | null;
}

/** It calls no outside system. With `asStored` it adds up no day of payments either, and so is quick. */
export async function readProof(ctx: Runtime, period: DayRange, { asStored = false } = {}): Promise<Proof> {
  const { settings } = ctx;
  const orders = takesOrders(settings) ? await readOrderDays(ctx, period) : null;
  const payments = settings.has.acquirer ? await readPaymentDays(ctx, period, asStored) : null;
  return {
    ...period,
    orders: orders && {
      ...wingOf(orders, orderSumsOf(orders)),
      checkedAt: earliestOf(orders.map(({ check }) => check?.startedAt)),
    },
    payments: payments && wingOf(payments, addSums(payments.map(({ sums }) => sums))),
  };
}

export function orderSumsOf(days: readonly OrderDay[]): OrderSums {
  const sumOf = (place: OrderPlace): Amount => totalOf(days.map(({ sums }) => sums[place]));
  const places = Object.fromEntries(ORDER_PLACES.map((place) => [place, sumOf(place)])) as OrderDay['sums'];
  return { ...places, paid: totalOf([places.inErp, places.dismissed, places.waiting, places.differing]) };
}

interface Findings {
  lacks: readonly unknown[];
  differences: number;
  unexplained: Amount;
}

function verdictOf({ lacks, differences, unexplained }: Findings): ProofVerdict {
  if (unexplained.count > 0) return 'disagrees';
  if (lacks.length > 0) return 'cannot-tell';
  return differences > 0 ? 'explained' : 'agrees';
}

function wingOf<Day extends Findings & { day: string; lacks: ProofLack[] }, Sums>(
  days: Day[],
  sums: Sums,
): WingProof<Day, Sums> {
  const lacking = days.length > 0 ? new Set(days.flatMap(({ lacks }) => lacks)) : (['before-vigia'] as const);
  const whole = {
    lacks: [...lacking].map((lack) => ({
      lack,
      days: days.filter(({ lacks }) => lacks.includes(lack)).map(({ day }) => day),
    })),
    differences: days.reduce((sum, { differences }) => sum + differences, 0),
    unexplained: totalOf(days.map(({ unexplained }) => unexplained)),
  };
  return {
    ...whole,
    verdict: verdictOf(whole),
    sums,
    days: days.map((day) => ({ ...day, verdict: verdictOf(day) })),
  };
}
