import type { Amount } from '../../platform/amount.ts';
import { totalOf } from '../../platform/amount.ts';
import type { Movement } from './movements.ts';
import { signOf } from './movements.ts';
import type { MovementType } from './recorded.ts';

const recorded =
  (type: MovementType) =>
  (movement: Movement): number =>
    movement.type === type ? movement.recordedCents : 0;
const listed =
  (type: MovementType) =>
  (movement: Movement): number =>
    movement.type === type ? movement.listedCents : 0;
const awaited = ({ standing, recordedCents, listedCents }: Movement): number =>
  standing === 'awaited' ? recordedCents - listedCents : 0;

/** What a movement adds to each of a day's sums. The rows behind a sum are those that add something. */
export const PAYMENT_SUMS = {
  charged: recorded('charge'),
  refunded: recorded('refund'),
  chargedBack: recorded('chargeback'),
  listedCharged: listed('charge'),
  listedRefunded: listed('refund'),
  listedChargedBack: listed('chargeback'),
  fees: ({ feeCents }) => feeCents ?? 0,
  net: (movement) =>
    movement.feeCents === null ? 0 : signOf(movement) * movement.listedCents - movement.feeCents,
  withoutFees: ({ feeCents, listedCents }) => (feeCents === null ? listedCents : 0),
  awaited,
  awaitedNet: (movement) => signOf(movement) * awaited(movement),
  voidedAtOnce: (movement) => (movement.standing === 'voided-at-once' ? recorded('charge')(movement) : 0),
  // They equal their sales, unless midnight fell between a sale and its void.
  refundedAtOnce: ({ standing, type, recordedCents }) =>
    standing === 'voided-at-once' && type !== 'charge' ? recordedCents : 0,
} satisfies Record<string, (movement: Movement) => number>;

export type PaymentSum = keyof typeof PAYMENT_SUMS;

export type PaymentSums = Record<PaymentSum, Amount>;

const NAMES = Object.keys(PAYMENT_SUMS) as PaymentSum[];

export function sumsOf(movements: readonly Movement[]): PaymentSums {
  const amountOf = (name: PaymentSum): Amount => {
    const parts = movements.map(PAYMENT_SUMS[name]).filter(Boolean);
    return { count: parts.length, cents: parts.reduce((sum, cents) => sum + cents, 0) };
  };
  return Object.fromEntries(NAMES.map((name) => [name, amountOf(name)])) as PaymentSums;
}

export function addSums(all: readonly PaymentSums[]): PaymentSums {
  return Object.fromEntries(
    NAMES.map((name) => [name, totalOf(all.map((sums) => sums[name]))]),
  ) as PaymentSums;
}
