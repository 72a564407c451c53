import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { keepDeadlines } from '../../src/payments/deadlines.ts';
import { encode } from '../../src/platform/journal/entry.ts';
import { append, readReach } from '../../src/platform/journal/stream.ts';
import { languageOf } from '../../src/platform/language.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { checkJournal } from '../../src/recovery/check.ts';
import { newCode, test, updated } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { chargeInDoubt, confirmed, countOf, FAILING, LOST, pageOf } from '../support/gaps.ts';

const env = { PAYMENT_DEADLINE: '10m' };

// These fleets have not checked their journal yet, so it covers no gap.
const SIGNS = {
  identity: ({ sql }) => sql(`update database_identity set parts = parts || '{"timeline": "another"}'`),
  journal: ({ ctx, now }) =>
    append(ctx, [encode({ kind: 'stock', subject: 'MOD', at: now(), data: { onHand: 1 } })]),
};

describe.for(Object.keys(SIGNS))('the sign of the %s is seen before', (sign) => {
  /** Only the work under test can see the sign, since each test starts just the role that it needs. */
  async function startIdle(start) {
    const fleet = await start({
      env: { ...env, ERP_LOOKUP_URL: '', PIED_API_TOKEN: '' },
      without: ['dispatch', 'payments', 'scheduler'],
    });
    const runDueWorkOf = (role) => fleet.runRoles([role]).then(() => fleet.advance(0));
    return { ...fleet, showSign: () => SIGNS[sign](fleet), runDueWorkOf };
  }

  test('an insert', async ({ start }) => {
    const fleet = await startIdle(start);
    const code = newCode();
    await fleet.webhook(updated(fleet.pied.put(code, PAID)));
    await fleet.orderReaches(code, 'queued');
    await fleet.showSign();
    await fleet.runDueWorkOf('dispatch');
    expect([fleet.erp.calls, await fleet.sql('select signs from rewinds')]).toEqual([
      [],
      [{ signs: [sign] }],
    ]);
  });

  test('a sale', async ({ start }) => {
    const fleet = await startIdle(start);
    const { id } = await fleet.pay('approved');
    await fleet.showSign();
    await fleet.runDueWorkOf('payments');
    expect([countOf(fleet, 'sale'), (await fleet.get('/v1/recovery')).payments.items]).toMatchObject([
      0,
      [{ id }],
    ]);
  });

  test('a payment is accepted, which is then new work', async ({ start }) => {
    const fleet = await startIdle(start);
    await fleet.showSign();
    const payment = await fleet.pay('approved');
    await fleet.runDueWorkOf('payments');
    expect([fleet.cielo.calls.map(({ kind }) => kind), (await fleet.payment(payment)).state]).toEqual([
      ['query', 'sale'],
      'confirmed',
    ]);
  });

  test.for(['a deadline', 'a question'])('%s ends a purchase', async (what, { start }) => {
    const fleet = await startIdle(start);
    const stopPayments = await fleet.runRoles(['payments']);
    // No question may settle it before the sign.
    fleet.cielo.queryFaults.always(FAILING);
    const payment = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'ambiguous');
    await stopPayments();
    fleet.cielo.queryFaults.always();
    await fleet.skip(11 * MINUTE);
    await fleet.showSign();
    if (what === 'a deadline') await keepDeadlines(fleet.ctx);
    await fleet.runDueWorkOf('payments');
    expect(await fleet.payment(payment)).toMatchObject({
      state: 'escalated',
      reason: 'database-rewound',
      message: expect.not.stringContaining('cancelled'),
    });
    expect(
      await fleet.sql(
        "select from refunds union all select from outbox where payload::text like '%payment.escalated%'",
      ),
    ).toEqual([]);
  });
});

test('a payment whose deadline passed before the sign could be read is in doubt too', async ({ start }) => {
  const fleet = await start({ env: { PAYMENT_DEADLINE: '5s' } });
  fleet.cielo.queryFaults.always(FAILING);
  const payment = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'escalated');
  await SIGNS.journal(fleet);
  fleet.cielo.queryFaults.always();
  await chargeInDoubt(fleet, payment);
  await fleet.drain();
  expect(countOf(fleet, 'void')).toBe(0);
});

describe('the case of a gap that the journal does not cover', () => {
  const saysFirst = ({ ctx }, from, to) => {
    const { time } = languageOf(ctx.settings);
    return `Vigia has no sure record of the time from about ${time(from)} to ${time(to)}: the journal does not cover it`;
  };
  const firstSentenceOf = async (fleet) =>
    (await fleet.caseOpens('database-rewound')).happened.split('. ')[0];

  test('says so first, with the span, and stays open', async ({ start }) => {
    const fleet = await start({ env });
    const copiedAt = fleet.now();
    await forgetting(fleet, () => confirmed(fleet, 'cart').then(() => fleet.skip(20 * MINUTE)), LOST);
    const { rewind } = await fleet.get('/v1/recovery');
    expect([rewind.isCovered, new Date(rewind.copyFrom) - copiedAt]).toEqual([false, expect.closeTo(0, -3)]);
    expect(await firstSentenceOf(fleet)).toBe(saysFirst(fleet, rewind.copyFrom, rewind.noticedAt));

    await fleet.until(async () => (await fleet.get('/v1/recovery')).rewind.polledAt !== null);
    await fleet.drain();
    expect(fleet.alertsOf('database-rewound').map(({ status }) => status)).toEqual(['open']);
    expect(await pageOf(fleet, '')).toContain('href="/console/recovery"');
    expect(await pageOf(fleet, '/recovery')).toContain('are not counted here');
  });

  test('ends its span where a trimmed journal begins, and the rest is put back', async ({ start }) => {
    // Redis dates the journal by the real clock, so this fleet's is hours behind.
    const fleet = await start({
      at: new Date(Date.now() - 120 * MINUTE),
      env: { ...env, JOURNAL_LIMIT_MB: '0.01' },
    });
    const { first, last, reach } = await forgetting(fleet, async () => {
      const [began, payments] = [await readReach(fleet.ctx), []];
      for (let count = 0; count < 12; count++) {
        payments.push(await confirmed(fleet, `cart-${count}`));
        await checkJournal(fleet.ctx);
      }
      await fleet.drain();
      const since = await readReach(fleet.ctx);
      expect(since.getTime(), 'it has been trimmed').toBeGreaterThan(began.getTime());
      return { first: payments[0], last: payments.at(-1), reach: since };
    });

    const { rewind } = await fleet.get('/v1/recovery');
    expect(await firstSentenceOf(fleet)).toBe(saysFirst(fleet, rewind.copyFrom, reach));
    expect((await fleet.caseOpens('database-rewound')).happened).toMatch(/Put back: payments \d/);
    expect([await fleet.payment(first), await fleet.payment(last)]).toMatchObject([
      { status: 404 },
      { state: 'confirmed', tid: last.tid, acceptedAt: last.acceptedAt },
    ]);
    expect(await confirmed(fleet, 'cart-0')).toMatchObject({ tid: first.tid });
    expect(countOf(fleet, 'sale')).toBe(12);
  });

  test('is one case though the restore is declared twice, and doctor repeats it', async ({ start }) => {
    const fleet = await start();
    for (let run = 0; run < 2; run++)
      expect(await fleet.vigia('restored', '--json')).toMatchObject({ code: 0 });
    expect(await fleet.openCases()).toMatchObject([{ kind: 'database-rewound' }]);
    expect((await fleet.vigia('doctor')).stdout).toMatch(/warn +Restore .*no sure record/);
  });
});
