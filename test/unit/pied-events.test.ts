import { expect, test } from 'vitest';
import { sampleOrder } from '../../sandbox/pied/orders.ts';
import { readEvent } from '../../src/adapters/pied/events.ts';
import { saying } from '../support/saying.ts';

function read(body) {
  const event = {
    id: '1',
    source: 'webhook',
    receivedAt: new Date(),
    body: Buffer.from(JSON.stringify(body)),
  };
  return readEvent(event, 'America/Sao_Paulo');
}

const observe = (fields) =>
  read({ event: 'order.updated', data: { ...sampleOrder('1', new Date()), ...fields } }).observation;

test('a time with no seconds is the end of its minute for a paid order, so that no earlier "unpaid" outranks it', () => {
  const paid = { lastUpdate: '2026-09-18T10:30', payment: { status: 'received' } };
  expect(observe(paid).lastUpdate).toBe(Date.UTC(2026, 8, 18, 13, 30, 59, 999));
});

test.each([
  ['2026-09-18T10:30:00.000Z', Date.UTC(2026, 8, 18, 10, 30)],
  ['2026-09-18T10:30', Date.UTC(2026, 8, 18, 13, 30)],
  ['18/09/2026', null],
])('the time %s is read as %s', (lastUpdate, expected) => {
  expect(observe({ lastUpdate }).lastUpdate).toBe(expected);
});

test.each([
  [19.99, 1999],
  [1.005, 101],
  ['8.20', 820],
  [null, null],
])('%s reais are %s cents', (finalValue, cents) => {
  expect(observe({ finalValue }).content.totalCents).toBe(cents);
});

test('only payment.status says paid', () => {
  const payments = [
    { status: 'received' },
    { status: 'pending', transactionStatus: 'received' },
    { type: 'pix' },
    null,
  ];
  expect(payments.map((payment) => observe({ payment }).paid)).toEqual([true, false, null, null]);
});

test('a CNPJ loses its punctuation and keeps its letters', () => {
  expect(observe({ invoice: { cnpj: '12.ABC.345/01de-35' } }).content.customer.taxId).toBe('12ABC34501DE35');
});

test('an amount that is no number makes the event unreadable, and names the field and the order', () => {
  expect(read({ event: 'order.created', data: { code: 7, finalValue: '1.234,50' } })).toMatchObject({
    kind: 'unreadable',
    code: '7',
    problem: saying('finalValue'),
  });
});

test.each(['budget.created', 'something.new'])('%s is a sign of life and nothing more', (event) => {
  expect(read({ event, data: { code: '1' } })).toEqual({ kind: 'sign-of-life' });
});
