import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { test, upgrade } from './deployment.ts';
import { RELEASES } from './releases.ts';

describe.for(RELEASES)('after an upgrade from release $name', (release) => {
  test('search finds what the release stored, and what is added to it', async ({ run }) => {
    const deployment = await run(release);
    const { released, current, pied } = deployment;
    async function totals(q) {
      const lists = [await current.get(`/v1/orders?q=${q}`), await current.get(`/v1/payments?q=${q}`)];
      return lists.map(({ total }) => total);
    }
    const name = 'J.R.Oliveira Agro-Pecuária';
    await pied.pay('260007311', { invoice: { razaoSocial: name } });
    await released.orderReaches('260007311', 'delivered');
    await released.pay('approved', { customer: { name } });
    await upgrade(deployment);

    expect(await totals('pecuaria oliveira')).toEqual([1, 1]);
    expect((await current.get('/v1/orders?q=0007311')).total).toBe(1);

    await current.start('worker');
    pied.webhook.register(`${current.url}/webhooks/pied`);
    await pied.pay('260007311', { name: 'Kit de M.A.Teixeira' });
    await eventually(async () => (await totals('teixeira'))[0] === 1);
  });
});
