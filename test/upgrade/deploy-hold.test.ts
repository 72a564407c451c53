import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { test } from './deployment.ts';
import { errorsOf } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { act, deliverOrder, sendOrder } from './traffic.ts';

/** A hold shows as nothing happening, so this waits until the worker has been round its periodic duties. */
async function workerGoesRound(side) {
  const runs = new Set();
  await eventually(async () => runs.add((await side.get('/v1/status')).lastWatchdogAt).size > 3);
}

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test.for([
    ['released', 'current'],
    ['current', 'released'],
  ])('a hold through the %s web stops %s workers until it is lifted', async (sides, { midDeploy }) => {
    const deployment = await midDeploy(release);
    const [holder, sender] = sides.map((side) => deployment[side]);
    if (sender !== deployment.released) await Promise.all([holder.kill('worker'), sender.start('worker')]);
    await deliverOrder(sender);

    await act(holder, '/v1/dispatch/hold');
    const code = await sendOrder(sender);
    await sender.orderReaches(code, 'queued');
    await workerGoesRound(sender);
    expect([sender.insertsOf(code), (await sender.get('/v1/status')).dispatch]).toEqual([[], 'held']);
    expect(await sender.openCases('dispatch')).toMatchObject([{ kind: 'dispatch-held' }]);

    await act(holder, '/v1/dispatch/release');
    await sender.orderReaches(code, 'delivered');
    expect([sender.insertsOf(code).length, await sender.openCases('dispatch')]).toEqual([1, []]);
    expect([errorsOf(holder, sender), deployment.crashes]).toEqual([[], []]);
  });
});
