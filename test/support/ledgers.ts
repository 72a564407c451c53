import { countBy } from './load.ts';

export const repeated = (items, keyOf) =>
  [...countBy(items, keyOf)].filter(([, count]) => count > 1).map(([key]) => key);

/** The acquirer's ledger against the request ids that a shop believes paid for its purchases. */
export function wrongCharges(cielo, paidBy) {
  const standing = cielo.standing();
  return {
    'customers charged twice': repeated(standing, ({ customer }) => customer),
    'charges with no purchase': standing
      .map(({ merchantOrderId }) => merchantOrderId)
      .filter((requestId) => !paidBy.has(requestId)),
    'purchases with no charge': [...paidBy].filter(
      (requestId) => !cielo.salesOf(requestId).some(({ status }) => status === 2),
    ),
  };
}

/** A customer's name that stands for a number, which a name may not hold, and back. */
export const customerOf = (number) =>
  `Cliente ${String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;
export const numberOf = (customer) =>
  Number(customer.split(' ')[1].replace(/./g, (letter) => 'abcdefghij'.indexOf(letter)));
