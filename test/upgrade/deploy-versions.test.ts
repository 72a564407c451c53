import { describe, expect } from 'vitest';
import { latch } from '../support/eventually.ts';
import { test } from './deployment.ts';
import { RELEASES } from './releases.ts';
import { act, sendOrder, UNPAID } from './traffic.ts';

/** The state allows the action, as the second try shows, so only the version can be why the first is refused. */
async function expectOnlyLatestAccepted(side, path, earlier, latest) {
  expect([earlier.version, latest.version]).toEqual([expect.any(Number), expect.any(Number)]);
  expect(latest.version).not.toBe(earlier.version);
  const statusWith = async ({ version }) => (await side.post(path, { reason: 'a test', version })).status;
  expect([await statusWith(earlier), await statusWith(latest)]).toEqual([409, 200]);
}

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test('what the release changes gets a new version, and an action on the earlier one is refused', async ({
    midDeploy,
  }) => {
    const { released, current, cielo } = await midDeploy(release);
    const code = await sendOrder(released, UNPAID);
    const captured = await current.orderReaches(code, 'captured');
    await act(released, `/v1/orders/${code}/dismiss`);

    const answer = latch();
    cielo.saleFaults.plan('slow', { after: answer.opened });
    const payment = await released.pay('slow');
    const authorizing = await current.paymentReaches(payment, 'authorizing');
    answer.open();
    await current.paymentReaches(payment, 'confirmed');
    // Nothing else may change either of them between a read and its action.
    await released.kill();

    await expectOnlyLatestAccepted(
      current,
      `/v1/orders/${code}/enqueue`,
      captured,
      await current.order(code),
    );
    await expectOnlyLatestAccepted(
      current,
      `/v1/payments/${payment.id}/refund`,
      authorizing,
      await current.payment(payment),
    );
  });
});
