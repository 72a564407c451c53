import { expect, test } from 'vitest';
import { typedCents } from '../../src/ui/typed-amount.ts';

test.for([
  ['150', 15_000],
  ['150,5', 15_050],
  ['0,01', 1],
  ['1299,00', 129_900],
  [' R$\u00a01.299,07 ', 129_907],
  ['1.000.000', 100_000_000],
  ['150.50', 15_050],
  ['R$1,299.00', 129_900],
])('%s is %i cents', ([typed, cents]) => expect(typedCents(typed)).toBe(cents));

test.for(['1.299', '1,299', 'R$ 150,000'])('%s is refused as ambiguous', (typed) => {
  expect(() => typedCents(typed)).toThrow('can be read in two ways');
});

test.for([
  '',
  '0,00',
  '0.299',
  '-5',
  '1e3',
  '1 50',
  '12.34,00',
  '1.299.00',
  '1500,000',
  'cem',
  '9'.repeat(20),
  undefined,
  [['1', '2']],
])('%j is refused as no amount', (typed) =>
  expect(() => typedCents(typed)).toThrow('Type an amount in reais'),
);
