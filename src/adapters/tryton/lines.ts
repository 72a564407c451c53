import type { Order } from '../../ports/connector.ts';
import type { MatchedItem } from './products.ts';

interface Line {
  product?: number;
  unit?: number;
  description: string | null;
  quantity: number;
  unit_price: { __class__: 'Decimal'; decimal: string };
}

// Tryton's unit prices have four decimals, so a price is counted in hundredths of a cent.
const PER_CENT = 100n;

/** Lines whose amounts, as Tryton computes and rounds them, add up to `totalCents`. */
export function saleLines(items: MatchedItem[], freight: Order['freight'], totalCents: number): Line[] {
  const beyondItems = items.reduce((left, item) => left - centsOf(item), BigInt(totalCents));
  const freightCents = freightIn(beyondItems, freight);
  const difference = beyondItems - freightCents;
  return [
    ...items.flatMap(productLines),
    ...plainLine(freight?.type ? `Frete (${freight.type})` : 'Frete', freightCents),
    ...plainLine(difference < 0n ? 'Desconto' : 'Acréscimo', difference),
  ];
}

/** Under FOB the buyer pays the carrier. Such freight counts only if the total is nearer to having it than to lacking it. */
function freightIn(beyondItems: bigint, freight: Order['freight']): bigint {
  const cents = BigInt(freight?.priceCents ?? 0);
  return /\bfob\b/i.test(freight?.type ?? '') && 2n * beyondItems < cents ? 0n : cents;
}

function centsOf(item: MatchedItem): bigint {
  if (item.totalCents !== null) return BigInt(item.totalCents);
  const { steps, perUnit } = quantityOf(item);
  return divide(steps * BigInt(item.unitCents ?? 0), perUnit);
}

/** Tryton stores no amount for a line, so the price is derived from the item's total. */
function productLines(item: MatchedItem): Line[] {
  const { steps, perUnit } = quantityOf(item);
  const cents = centsOf(item);
  const amount = (count: bigint, price: bigint): bigint => divide(count * price, perUnit * PER_CENT);
  const line = (count: bigint, price: bigint): Line => ({
    product: item.product,
    unit: item.unit,
    description: item.name,
    quantity: Number(count) / Number(perUnit),
    unit_price: decimal(price),
  });

  const nearest = divide(cents * PER_CENT * perUnit, steps);
  if (amount(steps, nearest) === cents) return [line(steps, nearest)];

  // From 100 units up there may be no four-decimal price that gives the total. The last unit then takes what is left.
  const [allButOne, lower] = [steps - perUnit, (cents * PER_CENT * perUnit) / steps];
  return [line(allButOne, lower), line(perUnit, (cents - amount(allButOne, lower)) * PER_CENT)];
}

function plainLine(description: string, cents: bigint): Line[] {
  return cents === 0n ? [] : [{ description, quantity: 1, unit_price: decimal(cents * PER_CENT) }];
}

/** The quantity as a fraction: 2.5 in a unit with two decimals is 250 steps, at 100 per unit. */
function quantityOf({ quantity, digits }: MatchedItem): { steps: bigint; perUnit: bigint } {
  return { steps: BigInt(quantity.toFixed(digits).replace('.', '')), perUnit: 10n ** BigInt(digits) };
}

/** Rounds a half to the even neighbour, as Tryton does. */
function divide(dividend: bigint, divisor: bigint): bigint {
  if (dividend < 0n) return -divide(-dividend, divisor);
  const [quotient, twiceRest] = [dividend / divisor, 2n * (dividend % divisor)];
  return twiceRest > divisor || (twiceRest === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function decimal(price: bigint): Line['unit_price'] {
  const digits = String(price < 0n ? -price : price).padStart(5, '0');
  return {
    __class__: 'Decimal',
    decimal: `${price < 0n ? '-' : ''}${digits.slice(0, -4)}.${digits.slice(-4)}`,
  };
}
