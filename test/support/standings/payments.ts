import { expect } from 'vitest';
import { asFile, portalCsv } from '../../../sandbox/cielo/statements.ts';
import { RESET_BEFORE } from '../../../sandbox/faults.ts';
import { PAYMENT_STANDINGS } from '../../../src/payments/standing.ts';
import { MINUTE } from '../../../src/platform/time.ts';
import { latch } from '../eventually.ts';
import { newCode } from '../fixtures.ts';
import { captureError } from '../holds.ts';

const read = (fleet, id) => fleet.payment({ id });
const post = (fleet, id, action) => fleet.post(`/v1/payments/${id}/${action}`);
const voidsOf = ({ cielo }, { requestId }) =>
  cielo.calls.filter(({ kind, key }) => kind === 'void' && key === requestId);
const REFUSED_FOR_GOOD = { answer: { status: 200, body: { Status: 2, ReturnCode: '101' } } };
const NO_BALANCE = { answer: { status: 200, body: { Status: 2, ReturnCode: '72' } } };

/** A recipe whose steps each get the fleet and the payment. It ends once the payment has the standing. */
const recipe = (name, offers, begin, steps = [], more = {}) => ({
  name,
  offers,
  ...more,
  async reach(fleet) {
    const payment = await begin(fleet);
    for (const step of steps) await step(fleet, payment);
    await fleet.until(async () => expect((await read(fleet, payment.id)).standing.name).toBe(name));
    return payment.id;
  },
});

const paying = (card, state, fields) => async (fleet) =>
  fleet.paymentReaches(await fleet.pay(card, fields), state);
const [paid, denied, invalid] = [
  paying('approved', 'confirmed'),
  paying('denied', 'declined'),
  paying('invalid', 'declined'),
];

const MANUAL = { capture: 'manual' };
const held = paying('approved', 'authorized', MANUAL);

/** Its request is lost. A sale that is answered first keeps the breaker from slowing those of later recipes. */
async function lost(fleet, fields) {
  await paid(fleet);
  fleet.cielo.saleFaults.plan(null, RESET_BEFORE);
  return paying('approved', 'ambiguous', fields)(fleet);
}

async function onHold(fleet) {
  await fleet.post('/v1/payments/hold');
  return fleet.pay('approved');
}
const release = { leave: (fleet) => fleet.post('/v1/payments/release').then(fleet.drain) };

let answer;
function unanswered(fleet) {
  answer = latch();
  fleet.cielo.saleFaults.plan(null, { before: answer.opened });
  return fleet.pay('approved');
}

const saleOf = ({ cielo }, { requestId }) => cielo.salesOf(requestId)[0];
const acting =
  (action) =>
  (fleet, { id }) =>
    post(fleet, id, action);
const after = (ms) => (fleet) => fleet.skip(ms);
const failingVoids =
  (...faults) =>
  ({ cielo }, { requestId }) =>
    cielo.voidFaults.plan(requestId, ...faults);
const refunding =
  (amountCents) =>
  (fleet, { id }) =>
    fleet.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents }, { 'idempotency-key': newCode() });
async function captureIsPutOff(fleet, { id, requestId }) {
  fleet.cielo.captureFaults.plan(requestId, captureError('BP902'));
  await fleet.asShop('POST', `/v1/payments/${id}/capture`, {}, { 'idempotency-key': newCode() });
  await fleet.until(async () => (await read(fleet, id)).history.some(({ cause }) => cause === 'capture'));
}
const voidIsAnswered = (fleet, { id }) =>
  fleet.until(async () => (await read(fleet, id)).history.some(({ cause }) => cause.startsWith('void')));
const charging =
  (fields) =>
  ({ cielo }, { requestId }) =>
    cielo.add({ merchantOrderId: requestId, amount: 129_900, ...fields });
const hiddenCharge = charging({ visibleAt: Infinity });
const notifying = (fleet, payment) =>
  fleet.request('POST', '/webhooks/cielo/sandbox-cielo', {
    body: { PaymentId: fleet.cielo.salesOf(payment.requestId).at(-1).paymentId, ChangeType: 1 },
  });
const chargingBack = (fleet, payment) => fleet.cielo.chargeBack(saleOf(fleet, payment));
const inPortal = (fleet, payment) => fleet.cielo.giveBack(saleOf(fleet, payment));

/** An export covers no day, so it calls no other recipe's payment absent. */
const listing = (fleet, { requestId }) => fleet.upload(asFile(portalCsv(fleet.cielo.salesOf(requestId))));

/** What a gap that the journal does not cover leaves on a payment. The drills make real ones. */
const doubting = (fleet, { id }) =>
  fleet.sql("update calls set is_unrecorded = true where subject = $1 and kind = 'sale'", id);

const PAST_NEXT_VOID = 5 * MINUTE;

const WITH_HELP = ['mark-refunded', 'retry-refund'];

export const wing = {
  path: 'payments',
  names: PAYMENT_STANDINGS,
  options: {
    env: {
      PIED_WEBHOOK_SECRET: '',
      PIED_API_TOKEN: '',
      PAYMENT_DEADLINE: '30m',
      INQUIRY_GRACE: '1h',
      SWEEP_INTERVAL: '10s',
      CIELO_TIMEOUT: '20s',
    },
  },
  read,
  recipes: [
    recipe('pending', [], onHold, [], release),
    recipe('authorizing', [], unanswered, [], { leave: () => answer.open() }),
    recipe('confirmed', ['refund'], paid),
    recipe('authorized', ['capture', 'cancel'], held),
    recipe('capturing', ['cancel'], held, [captureIsPutOff]),
    recipe('declined', [], denied),
    recipe('refunded', [], paid, [refunding()]),
    recipe('partly-refunded', ['refund'], paid, [refunding(15_000)]),
    recipe('refunding', ['mark-refunded'], paid, [failingVoids(NO_BALANCE), refunding(), voidIsAnswered]),
    recipe('refund-waiting', ['mark-refunded', 'refund'], paid, [
      failingVoids(NO_BALANCE),
      refunding(15_000),
      voidIsAnswered,
    ]),
    recipe('refund-held-up', WITH_HELP, paid, [failingVoids(REFUSED_FOR_GOOD), refunding()], {
      how: 'whole',
    }),
    recipe(
      'refund-held-up',
      [...WITH_HELP, 'drop-refund', 'refund'],
      paid,
      [failingVoids(REFUSED_FOR_GOOD), refunding(15_000)],
      { how: 'in part' },
    ),
    recipe('marked-refunded', [], paid, [
      failingVoids(REFUSED_FOR_GOOD),
      refunding(),
      voidIsAnswered,
      acting('mark-refunded'),
    ]),
    recipe('charged-back', [], paid, [chargingBack, notifying]),
    recipe('refund-by-hand', ['mark-refunded'], invalid, [hiddenCharge, listing]),
    recipe('refund-by-hand', ['mark-refunded', 'refund'], paid, [hiddenCharge, listing], {
      how: 'beside a good sale',
    }),
    recipe('marked-refunded', [], invalid, [hiddenCharge, listing, acting('mark-refunded')], {
      how: 'shown only by a statement',
    }),
    recipe('charge-returned', [], invalid, [hiddenCharge, listing, inPortal, listing]),
    recipe('charge-in-doubt', ['confirm', 'refund'], invalid, [doubting, charging(), notifying]),
    recipe('charge-in-doubt', ['confirm', 'mark-refunded'], invalid, [doubting, hiddenCharge, listing], {
      how: 'shown only by a statement',
    }),
    recipe('ambiguous', ['cancel', 'confirm'], lost),
    recipe('ambiguous', ['cancel'], (fleet) => lost(fleet, MANUAL), [], { how: 'with a later capture' }),
    recipe('in-doubt', ['cancel', 'confirm'], lost, [doubting]),
    recipe('cancelled', [], lost, [acting('cancel')]),
    recipe('unverified', ['refund'], lost, [acting('confirm')]),
    recipe('refunding', ['cancel'], lost, [acting('confirm'), acting('refund')], {
      how: 'with no known charge',
    }),
    recipe('uncharged', ['refund'], lost, [charging({ status: 3 }), acting('confirm')]),
    recipe('escalated', ['cancel'], lost, [after(31 * MINUTE)]),
  ],
  outcomes: {
    async confirm({ fleet, key, said }) {
      expect([(await read(fleet, key)).state, said]).toEqual([
        'confirmed',
        expect.stringContaining('is confirmed'),
      ]);
    },
    async capture({ fleet, key, before, said }) {
      const { capturedCents } = await fleet.paymentReaches({ id: key }, 'confirmed');
      expect([centsIn(said), centsIn(labelOf(before, 'capture'))]).toEqual([capturedCents, capturedCents]);
    },
    async cancel({ fleet, key, said }) {
      expect([(await read(fleet, key)).state, said]).toEqual([
        'cancelled',
        expect.stringContaining('is cancelled'),
      ]);
    },
    async refund({ fleet, key, before, said }) {
      const { state, refunds } = await read(fleet, key);
      const added = refunds[before.refunds.length];
      expect(state).toBeOneOf(['refunding', 'refunded']);
      if (!added)
        return expect([said, voidsOf(fleet, before)]).toEqual([
          expect.stringContaining('No money was sent'),
          [],
        ]);
      expect([centsIn(said), centsIn(labelOf(before, 'refund'))]).toEqual([
        added.amountCents,
        added.amountCents,
      ]);
      // It goes only after a refund that waits for a person.
      if (before.refunds.some(({ needsOperator }) => needsOperator)) return;
      await fleet.skip(PAST_NEXT_VOID);
      await fleet.until(() => expect(saleOf(fleet, before).status).toBe(10));
    },
    async 'mark-refunded'({ fleet, key, before, said }) {
      const sent = voidsOf(fleet, before).length;
      await fleet.skip(PAST_NEXT_VOID);
      await fleet.drain();
      expect([centsIn(said), voidsOf(fleet, before).length]).toEqual([
        centsIn(labelOf(before, 'mark-refunded')),
        sent,
      ]);
      expect((await read(fleet, key)).standing.doubt).not.toBeNull();
      expect(labelOf(await read(fleet, key), 'mark-refunded')).toBeUndefined();
    },
    async 'retry-refund'({ fleet, key, before, said }) {
      expect(centsIn(said)).toBe(centsIn(labelOf(before, 'retry-refund')));
      await fleet.skip(PAST_NEXT_VOID);
      await fleet.until(async () => expect((await read(fleet, key)).refundedCents).toBe(centsIn(said)));
    },
    async 'drop-refund'({ fleet, key, before, said }) {
      expect(await read(fleet, key)).toMatchObject({
        refundableCents: before.refundableCents + centsIn(said),
        refunds: [{ state: 'dropped' }],
      });
    },
  },
};

const centsIn = (words) => Number(words.match(/R\$[\d,]+\.\d\d/)[0].replace(/\D/g, ''));

const labelOf = ({ standing }, name) => standing.actions.find(({ action }) => action === name)?.label;
