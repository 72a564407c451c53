import { expect, test } from 'vitest';
import { paymentRequest } from '../../src/payments/request.ts';

const isTaken = (note) => paymentRequest.shape.metadata.safeParse({ note }).success;

// Each of these passes the Luhn check.
test.each([
  ['a mobile number', '+5519987654302'],
  ['a time', '20260918120003'],
  ['a CNPJ', '45123459000110'],
  ['a CNPJ that begins like a Diners card', '36123463000198'],
])('%s in metadata is no card number', (_, note) => {
  expect(isTaken(note)).toBe(true);
});

test.each([
  ['Visa', '4111 1111 1111 1111'],
  ['an old Visa', '4222222222222'],
  ['Mastercard', '5555-5555-5555-4444'],
  ['a new Mastercard', '2223003122003222'],
  ['Amex', '3782 822463 10005'],
  ['Diners', '30569309025904'],
  ['JCB', '3530111333300000'],
  ['Elo', '6362970000457013'],
  ['Hipercard', '6062825624254001'],
])('the number of %s in metadata is refused', (_, note) => {
  expect(isTaken(note)).toBe(false);
});
