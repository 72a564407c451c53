import { expect } from 'vitest';
import { HOUR } from '../../src/platform/time.ts';

/** Production's waits, for a fleet that takes only payments. */
export const REAL_WAITS = {
  PIED_WEBHOOK_SECRET: '',
  PIED_API_TOKEN: '',
  PAYMENT_DEADLINE: '30m',
  INQUIRY_GRACE: '5m',
  SWEEP_INTERVAL: '10s',
  CIELO_TIMEOUT: '20s',
};

export const captureError = (Code) => ({ answer: { status: 400, body: [{ Code }] } });

/** An authorized payment of R$ 1,299.00, with what a test needs to act on it and to look at it. */
export async function authorized(fleet, card = 'approved', { key, ...fields } = {}) {
  const { json: accepted } = await fleet.submit(card, { capture: 'manual', ...fields }, key);
  const { id, requestId } = accepted;
  const read = () => fleet.payment({ id });
  const shows = (wanted) => fleet.until(async () => expect(await read()).toMatchObject(wanted), HOUR);
  await shows({ state: 'authorized' });
  const [sale] = fleet.cielo.salesOf(requestId);
  const events = () =>
    fleet.shop.received
      .filter(({ json }) => json.data.id === id)
      .map(({ json }) => json.type.replace('payment.', ''));
  return {
    ...accepted,
    sale,
    read,
    shows,
    capture: (body = {}, key = 'ship', headers = {}) =>
      fleet.asShop('POST', `/v1/payments/${id}/capture`, body, { 'idempotency-key': key, ...headers }),
    cancel: () => fleet.asShop('POST', `/v1/payments/${id}/cancel`),
    failCaptures: (...faults) => fleet.cielo.captureFaults.plan(requestId, ...faults),
    calls: (kind) => fleet.cielo.calls.filter((call) => call.kind === kind && call.key === requestId),
    tells: (...types) => fleet.until(() => expect(events()).toEqual(types)),
    isVoided: () => fleet.until(() => sale.status === 10, HOUR),
    cases: async () => (await fleet.openCases(id)).map(({ kind }) => kind),
    notify: (PaymentId = sale.paymentId) =>
      fleet.request('POST', '/webhooks/cielo/sandbox-cielo', { body: { PaymentId, ChangeType: 1 } }),
  };
}
