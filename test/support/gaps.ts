import { recover } from '../../src/recovery/recover.ts';

// For tests of what follows a gap in the database. forgetting.ts makes the gap.

export const FAILING = { answer: { status: 500 } };

/** For `forgetting`: the journal goes too, so the gap is not covered. */
export const LOST = { redis: 'lost' };

/** What `vigia restored` does. With no sign to explain it, that is a gap which the journal does not cover. */
export const declareRestore = (fleet) => recover(fleet.ctx, 'admin');

export const countOf = ({ cielo }, kind) => cielo.calls.filter((call) => call.kind === kind).length;

export const pageOf = async (fleet, path) => (await fleet.request('GET', `/console${path}`)).text;

/** Asks for the payment of a purchase, always under the same key unless it is given another. */
export const submit = async (fleet, purchaseId, { card = 'approved', key = purchaseId, ...fields } = {}) =>
  (await fleet.submit(card, { purchaseId, ...fields }, key)).json;

export const confirmed = async (fleet, purchaseId, options) =>
  fleet.paymentReaches(await submit(fleet, purchaseId, options), 'confirmed');

/** Waits until a charge of this payment waits for a person. */
export const chargeInDoubt = (fleet, payment) =>
  fleet.until(
    async () =>
      (await fleet.get('/v1/recovery')).payments.items.find(
        ({ id, isCharged }) => id === payment.id && isCharged,
      ) ?? false,
  );

/** Waits until a covered gap's case has closed itself, and the fleet is at rest. */
export async function isMended(fleet) {
  await fleet.until(() => fleet.alertsOf('database-rewound').some(({ status }) => status === 'closed'));
  await fleet.drain();
}

/** Each open case, as its kind and subject. */
export const openOf = async (fleet) =>
  (await fleet.openCases()).map(({ kind, subject }) => `${kind} ${subject}`).toSorted();
