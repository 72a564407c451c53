import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { dailyFile } from '../../sandbox/cielo/statements.ts';
import { addDays } from '../../src/platform/days.ts';
import { HOUR } from '../../src/platform/time.ts';
import { proofOf } from './proof.ts';

export const sumOf = (items, centsOf = ({ cents }) => cents) =>
  items.reduce((sum, item) => sum + centsOf(item), 0);

const netOf = ({ charged, refunded, chargedBack }) => charged.cents - refunded.cents - chargedBack.cents;

/** A fleet with what a shop, its acquirer and its finance staff do in a month. */
export function withBooks(fleet) {
  const { cielo } = fleet;
  const read = async (from, to) => (await proofOf(fleet, from, to)).payments;

  /** Gives the confirmed payment, with the simulator's `sale`. */
  async function sell(fields, card = 'approved') {
    const { id } = await fleet.pay(card, fields);
    const payment = await fleet.until(async () => {
      const found = await fleet.payment({ id });
      return found.state === 'confirmed' && found;
    }, HOUR);
    return { ...payment, sale: cielo.salesOf(payment.requestId)[0] };
  }

  /** With no amount, of all that is left. */
  async function refund(payment, amountCents) {
    const path = `/v1/payments/${payment.id}/refunds`;
    const asked = await fleet.asShop('POST', path, { amountCents }, { 'idempotency-key': randomUUID() });
    expect(asked.status, asked.text).toBe(202);
    await fleet.until(async () => (await fleet.payment(payment)).refunds.at(-1).state === 'refunded', HOUR);
  }

  /** Cielo says that a sale has changed, and Vigia asks what became of it. */
  async function notify({ sale }) {
    const body = { PaymentId: sale.paymentId, ChangeType: 1 };
    await fleet.request('POST', '/webhooks/cielo/sandbox-cielo', { body });
    await fleet.advance(0);
  }

  async function give(file, query) {
    const { status, json, text } = await fleet.upload(file, query);
    expect(status, text).toBe(200);
    await fleet.advance(0);
    return json;
  }

  const fileOf = (day) => dailyFile(cielo.sales, addDays(day, 1));

  /** Goes on to the next morning, and uploads the file of that day's sales. */
  async function closeDay(day) {
    await fleet.skipTo(`${addDays(day, 1)}T04:00`);
    return give(fileOf(day));
  }

  /** The payments' proof, once it is shown that no stored day is stale, and that the differences account for every cent. */
  async function proof(from, to = from) {
    const stored = await read(from, to);
    await fleet.sql('update payment_days set final_in = null where day between $1 and $2', from, to);
    expect(stored, 'the stored sums against fresh ones').toEqual(await read(from, to));
    const [{ awaited }] = await fleet.sql(
      "select coalesce(sum((sums #>> '{awaitedNet,cents}')::int), 0)::int as awaited from payment_days where day between $1 and $2",
      from,
      to,
    );
    if (!stored.lacks.includes('check'))
      expect(netOf(stored.statement) - netOf(stored) + awaited, 'the cents that differ').toBe(
        sumOf(stored.differences),
      );
    return stored;
  }

  const divergenceCases = async () =>
    (await fleet.openCases()).filter(({ kind }) => kind === 'statement-divergence');

  async function explainAll() {
    for (const { id } of await divergenceCases()) await fleet.post(`/v1/cases/${id}/close`);
  }

  const voids = () => cielo.calls.filter(({ kind }) => kind === 'void');

  return {
    ...fleet,
    sell,
    refund,
    notify,
    give,
    fileOf,
    closeDay,
    proof,
    divergenceCases,
    explainAll,
    voids,
  };
}
