import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { test, upgrade } from './deployment.ts';
import { errorsOf } from './evidence.ts';
import { LATER_RELEASES, RELEASES } from './releases.ts';
import { newCode, sendOrder, UNAVAILABLE } from './traffic.ts';

describe.concurrent.for(RELEASES)('after an upgrade from release $name', (release) => {
  test('read-backs that it began or never made find one order, and that another was falsely delivered', async ({
    run,
  }) => {
    const deployment = await run(release);
    const { released, current, erp } = deployment;
    const [there, missing] = [newCode(), newCode()];
    erp.inserts.plan(missing, { answer: { status: 200, body: { sucesso: false } } });
    // The look before each insert is still answered, and no question after it.
    const askedAbout = new Set();
    erp.lookups.always((code) => {
      if (released.insertsOf(code).length === 0) return undefined;
      askedAbout.add(code);
      return UNAVAILABLE;
    });
    for (const code of [there, missing]) await sendOrder(released, {}, code);
    for (const code of [there, missing]) await released.orderReaches(code, 'delivered');
    if (LATER_RELEASES.includes(release))
      await eventually(() => askedAbout.has(there) && askedAbout.has(missing));
    // Its web fails at its own checks once the schema has changed.
    expect(errorsOf(released)).toEqual([]);
    await upgrade(deployment);
    expect([(await current.order(there)).readBackAt, await current.openCases()]).toEqual([null, []]);

    erp.lookups.always();
    await current.start('worker');
    await current.caseOpens('order-missing', missing);
    await eventually(async () => Boolean((await current.order(there)).readBackAt));
    expect([there, missing].map((code) => current.insertsOf(code).length)).toEqual([1, 1]);
    expect([(await current.openCases()).length, errorsOf(current)]).toEqual([1, []]);
  });
});
