import { describe, expect } from 'vitest';
import { query } from '../support/databases.ts';
import { dumpFrom } from '../support/deployments.ts';
import { test, upgrade } from './deployment.ts';
import { RELEASES } from './releases.ts';
import { deliverOrder, takePayment } from './traffic.ts';

describe.concurrent.for(RELEASES)('a backup that release $name took', (release) => {
  test('is not taken for another deployment when it is restored elsewhere after the upgrade', async ({
    run,
  }) => {
    const deployment = await run(release);
    const { current, env, pied, crashes } = deployment;
    const restore = dumpFrom(env.DATABASE_URL);
    await upgrade(deployment);
    await current.start('worker');
    await takePayment(current);
    await current.kill();

    env.DATABASE_URL = await restore();
    await current.migrate();
    expect(await current.vigia('restored')).toMatchObject({ code: 0 });
    await current.start('web', 'worker');
    pied.webhook.register(`${current.url}/webhooks/pied`);
    expect(await query(env.DATABASE_URL, 'select from rewinds')).toHaveLength(1);
    await Promise.all([deliverOrder(current), takePayment(current)]);
    expect(crashes).toEqual([]);
  });
});
