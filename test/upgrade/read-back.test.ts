import { describe, expect } from 'vitest';
import { test, upgrade } from './deployment.ts';
import { errorsOf } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { newCode, sendOrder } from './traffic.ts';

describe.for(RELEASES)('after an upgrade from release $name', (release) => {
  test('an order that the release falsely delivers is found missing', async ({ run }) => {
    const deployment = await run(release);
    const { released, current, erp } = deployment;
    const code = newCode();
    erp.inserts.plan(code, { answer: { status: 200, body: { sucesso: false } } });
    await sendOrder(released, {}, code);
    await released.orderReaches(code, 'delivered');
    await upgrade(deployment);

    await current.start('worker');
    await current.caseOpens('order-missing', code);
    expect([(await current.openCases()).length, errorsOf(released, current)]).toEqual([1, []]);
  });
});
