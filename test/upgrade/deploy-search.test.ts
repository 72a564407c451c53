import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { runRelease, startDeployment, test } from './deployment.ts';
import { RELEASES } from './releases.ts';

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test("what the release wrote before and after the migration is found by today's search, and by its own", async ({
    onTestFinished,
  }) => {
    const deployment = await startDeployment(release);
    onTestFinished(deployment.stop);
    const { released, current, pied } = deployment;
    await runRelease(deployment, 'worker');
    async function trade(code, name) {
      await pied.pay(code, { invoice: { razaoSocial: name } });
      await released.orderReaches(code, 'delivered');
      await released.pay('approved', { customer: { name } });
    }
    async function totals(q) {
      const lists = [await current.get(`/v1/orders?q=${q}`), await current.get(`/v1/payments?q=${q}`)];
      return lists.map(({ total }) => total);
    }

    await trade('260007311', 'J.R.Oliveira');
    await current.migrate();
    await current.start('web');
    await trade('260007322', 'Agro-Pecuária Sul');

    expect([await totals('oliveira'), await totals('sul pecuaria')]).toEqual([
      [1, 1],
      [1, 1],
    ]);
    expect((await current.get('/v1/orders?q=0007322')).total).toBe(1);
    expect((await released.request('GET', '/console/orders?q=agro-pecuaria sul')).text).toContain(
      '260007322',
    );

    await pied.pay('260007311', { name: 'Kit de M.A.Teixeira' });
    await eventually(async () => (await totals('teixeira'))[0] === 1);
  });
});
