import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { test } from './deployment.ts';
import { errorsOf } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { deliverOrder, takePayment } from './traffic.ts';

describe.for(RELEASES)('a deploy over release $name', (release) => {
  test('raises no alert while only web is new, and can be rolled back', async ({ midDeploy }) => {
    const { released, current, alerts, count } = await midDeploy(release, { FLEET_STALLED_AFTER: '' });
    // Twice as long as it takes to miss a role.
    await eventually(async () => (await count("processes where seen_at > started_at + interval '12 s'")) > 0);
    await current.start('worker');
    await released.kill();
    await Promise.all([deliverOrder(current), takePayment(current)]);
    expect(alerts.received).toEqual([]);

    await current.kill();
    await released.migrate();
    await released.start('web', 'worker');
    await Promise.all([deliverOrder(released), takePayment(released)]);
    expect(errorsOf(released, current)).toEqual([]);
  });
});
