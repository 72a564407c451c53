import { describe, expect } from 'vitest';
import { connectorWith, envFor, KEY, pay } from '../support/connectors.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test, times } from '../support/fixtures.ts';

async function othersArriveOnce(fleet) {
  const codes = await Promise.all(times(3, () => pay(fleet)));
  for (const code of codes) await fleet.orderReaches(code, 'delivered');
  expect(codes.map((code) => fleet.insertsOf(code).length)).toEqual([1, 1, 1]);
}

const MISDEEDS = [
  ['throws', `throw new Error('no luck with ' + env.MY_LOGIN)`, 'no luck with ***'],
  ['hangs', 'return new Promise(() => {})', 'hung'],
  ['gives nonsense', 'return { request: 7, kind: "maybe" }', 'makes no sense'],
  ['never yields', 'for (;;);', /hung|blocked/],
  ['exits', 'process.exit(3)', 'exited'],
];

describe.concurrent('a connector', () => {
  test.for(MISDEEDS)(
    'that %s in prepare holds up only that order, under a case that says why',
    async ([, prepare, words], { startLive, onTestFinished }) => {
      const fleet = await startLive({
        env: { ...envFor({ onTestFinished }, connectorWith({ prepare })), INQUIRY_GRACE: '1m' },
      });
      const bad = await pay(fleet, { notes: 'bad' });
      await eventually(async () => expect((await fleet.order(bad)).lastAnswer).toMatch(words));
      await othersArriveOnce(fleet);
      await fleet.caseOpens('order-stuck', bad);
      expect(fleet.insertsOf(bad)).toEqual([]);
      expect(fleet.logs()).not.toContain(KEY);
    },
  );

  test.for(MISDEEDS)(
    'that %s on the answer has the order asked about, and not sent again',
    async ([, readInsert], { startLive, onTestFinished }) => {
      const fleet = await startLive({ env: envFor({ onTestFinished }, connectorWith({ readInsert })) });
      const bad = newCode();
      fleet.erp.inserts.plan(bad, { answer: { status: 201, body: 'bad' }, takesEffect: true });
      await pay(fleet, {}, bad);
      await fleet.orderReaches(bad, 'delivered');
      await othersArriveOnce(fleet);
      expect([await fleet.statesOf(bad), fleet.insertsOf(bad).length]).toEqual([
        expect.arrayContaining(['ambiguous']),
        1,
      ]);
    },
  );

  test.for(MISDEEDS.slice(0, 3))(
    'that %s in its lookup sends nothing for that order',
    async ([, lookUp, words], { startLive, onTestFinished }) => {
      const fleet = await startLive({ env: envFor({ onTestFinished }, connectorWith({ lookUp })) });
      const bad = newCode();
      fleet.erp.lookups.always((code) =>
        code === bad ? { answer: { status: 404, body: 'bad' } } : undefined,
      );
      await pay(fleet, {}, bad);
      await eventually(async () => expect((await fleet.order(bad)).lastAnswer).toMatch(words));
      await othersArriveOnce(fleet);
      expect(fleet.insertsOf(bad)).toEqual([]);
    },
  );
});
