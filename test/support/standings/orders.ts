import { expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../../sandbox/faults.ts';
import { costing } from '../../../sandbox/pied/orders.ts';
import { PAID } from '../../../sandbox/pied/pied.ts';
import { newEvent, storeEvents } from '../../../src/orders/inbox/events.ts';
import { ORDER_STANDINGS } from '../../../src/orders/standing.ts';
import { latch } from '../eventually.ts';
import { newCode, updated } from '../fixtures.ts';

const OLD = { orderCreated: '2020-01-01T12:00:00Z' };
const UNDECIDED = ['enqueue', 'mark-entered', 'dismiss'];
const NOT_THERE = { answer: { status: 404 } };

const act = (fleet, code, action) => fleet.post(`/v1/orders/${code}/${action}`);

/** A recipe whose `steps` get a new code, and that then waits for the standing. */
const recipe = (name, how, offers, steps, more) => ({
  name,
  how,
  offers,
  // A program may repeat these two.
  idle:
    name === 'dismissed'
      ? ['dismiss']
      : name === 'sending' || offers.includes('mark-entered')
        ? []
        : ['mark-entered'],
  async reach(fleet) {
    const code = newCode();
    await steps(fleet, code);
    await fleet.until(async () => expect((await fleet.order(code)).standing?.name).toBe(name));
    return code;
  },
  ...more,
});

const readBack = (fleet, code) => fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));

export async function deliver(fleet, code) {
  await fleet.pied.pay(code);
  await readBack(fleet, code);
}

export async function goMissing(fleet, code) {
  fleet.erp.inserts.plan(code, { answer: { status: 200, body: { id: 'A-7' } } });
  await fleet.pied.pay(code);
  await fleet.caseOpens('order-missing', code);
}

async function strand(fleet, code) {
  await fleet.pied.pay(code, OLD);
  await fleet.caseOpens('order-stranded', code);
}

async function refuse(fleet, code) {
  fleet.erp.inserts.plan(code, { answer: { status: 422, body: 'Período fechado' } });
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'rejected');
}

/** The read-back of a new delivery gets this answer. */
const readBackAs = (body) => (fleet, code) => {
  fleet.erp.lookups.plan(code, NOT_THERE, { answer: { status: 200, body } });
  return fleet.pied.pay(code);
};

const andThen = (first, action) => async (fleet, code) => {
  await first(fleet, code);
  await act(fleet, code, action);
};

let answer;

const recipes = [
  recipe(
    'unseen',
    '',
    ['mark-entered', 'dismiss'],
    andThen((fleet, code) => act(fleet, code, 'mark-entered'), 'unmark-entered'),
  ),
  recipe('captured', '', UNDECIDED, (fleet, code) => fleet.pied.save(code)),
  recipe('backlog', '', UNDECIDED, (fleet, code) => {
    const listed = JSON.stringify(fleet.pied.put(code, { ...PAID, ...OLD }));
    return storeEvents(fleet.ctx.db, [newEvent('backfill', fleet.now(), Buffer.from(listed))]);
  }),
  recipe('stranded', '', UNDECIDED, strand),
  recipe('paid-after-erasure', '', ['mark-entered', 'dismiss'], async (fleet, code) => {
    const { invoice } = fleet.pied.put(code);
    await fleet.webhook(updated(fleet.pied.orders.get(code)));
    await fleet.orderReaches(code, 'captured');
    await fleet.post('/v1/privacy/erase', { taxId: invoice.cpf, reason: 'she asked' });
    await fleet.pied.pay(code);
  }),
  recipe(
    'queued',
    'on hold',
    UNDECIDED,
    async (fleet, code) => {
      await fleet.post('/v1/dispatch/hold');
      await fleet.pied.pay(code);
      await fleet.drain();
    },
    { leave: (fleet) => fleet.post('/v1/dispatch/release') },
  ),
  recipe('incomplete', '', UNDECIDED, async (fleet, code) => {
    await fleet.pied.pay(code, { invoice: null });
    await fleet.caseOpens('order-stuck', code);
  }),
  recipe('odd-total', '', UNDECIDED, async (fleet, code) => {
    await fleet.pied.pay(code, { finalValue: 1 });
    await fleet.caseOpens('order-stuck', code);
  }),
  recipe(
    'sending',
    '',
    [],
    (fleet, code) => {
      answer = latch();
      fleet.erp.inserts.plan(code, { after: answer.opened });
      return fleet.pied.pay(code);
    },
    { leave: () => answer.open() },
  ),
  recipe('ambiguous', '', ['mark-entered'], (fleet, code) => {
    fleet.erp.inserts.plan(code, RESET_AFTER);
    return fleet.pied.pay(code);
  }),
  recipe(
    'escalated',
    '',
    UNDECIDED,
    (fleet, code) => {
      fleet.erp.inserts.plan(code, RESET_BEFORE, RESET_BEFORE, RESET_BEFORE);
      return fleet.pied.pay(code);
    },
    // An insert that is answered keeps the breaker from slowing the next ones.
    { leave: (fleet) => deliver(fleet, newCode()) },
  ),
  recipe('other-sale', '', UNDECIDED, (fleet, code) => {
    fleet.erp.typeIn(code, { totalCents: 7 });
    return fleet.pied.pay(code);
  }),
  recipe('rejected', '', UNDECIDED, refuse),
  recipe('rejected', 'and removed in PIED', UNDECIDED, async (fleet, code) => {
    await refuse(fleet, code);
    await fleet.webhook(updated(fleet.pied.put(code, { removed: true })));
    await fleet.drain();
  }),
  recipe('delivered', 'not yet read back', [], (fleet, code) => fleet.pied.pay(code)),
  recipe('delivered', 'read back', ['resend'], deliver),
  recipe('delivered', 'after a lost answer', ['resend'], (fleet, code) => {
    fleet.erp.inserts.plan(code, RESET_AFTER);
    return deliver(fleet, code);
  }),
  recipe('found', '', ['resend'], (fleet, code) => {
    fleet.erp.typeIn(code);
    return deliver(fleet, code);
  }),
  recipe('marked', 'when stranded', ['unmark-entered'], andThen(strand, 'mark-entered')),
  recipe('marked', 'when missing', ['unmark-entered'], andThen(goMissing, 'mark-entered')),
  recipe('missing', '', ['resend', 'mark-entered', 'dismiss'], goMissing),
  recipe('duplicate', '', ['resend'], readBackAs({ copies: 2 })),
  recipe('differs', '', ['resend'], readBackAs({ totalCents: 7 })),
  recipe('changed', '', ['resend'], async (fleet, code) => {
    await deliver(fleet, code);
    fleet.erp.entriesOf(code)[0].totalCents = undefined;
    await fleet.pied.save(code, costing(5));
  }),
  recipe('dismissed', '', ['enqueue', 'mark-entered'], andThen(strand, 'dismiss')),
];

/** The ERP gains the order unless it has a sale under its code, and the operator is told which of the two it was. */
async function expectSent({ fleet, key, before, said }) {
  const isThere = ['other-sale', 'delivered', 'found', 'duplicate', 'differs', 'changed'].includes(
    before.standing.name,
  );
  expect(said).toMatch(isThere ? /Nothing was sent|not sent yet/ : /Sent\.|not sent yet/);
  await fleet.post('/v1/dispatch/release');
  const after = await fleet.orderReaches(
    key,
    before.standing.name === 'other-sale' ? 'escalated' : 'delivered',
  );
  expect(fleet.erp.entriesOf(key)).toHaveLength(1);
  if (isThere) expect([after.deliveredAt, after.erpId]).toEqual([before.deliveredAt, before.erpId]);
}

const expectKeptBack =
  (name, words) =>
  async ({ fleet, key, said }) => {
    const inserts = fleet.insertsOf(key).length;
    await fleet.post('/v1/dispatch/release');
    await fleet.drain();
    expect([said, (await fleet.order(key)).standing.name]).toEqual([expect.stringContaining(words), name]);
    expect([fleet.insertsOf(key).length, await fleet.openCases(key)]).toEqual([inserts, []]);
  };

export const wing = {
  path: 'orders',
  names: Object.keys(ORDER_STANDINGS),
  options: { env: { ERP_TIMEOUT: '20s' } },
  read: (fleet, code) => fleet.order(code),
  recipes,
  outcomes: {
    enqueue: expectSent,
    resend: expectSent,
    'mark-entered': expectKeptBack('marked', 'marked as entered'),
    dismiss: expectKeptBack('dismissed', 'will not be sent'),
    async 'unmark-entered'({ fleet, key, before, said }) {
      const { from } = before.history.at(-1);
      const { standing } = await fleet.order(key);
      expect([said, standing.name]).toEqual([
        expect.stringContaining('undone'),
        from === 'delivered' ? 'missing' : 'stranded',
      ]);
      await fleet.caseOpens(`order-${standing.name}`, key);
    },
  },
};
