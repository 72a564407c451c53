import { expect } from 'vitest';
import { startListener } from '../../sandbox/listener.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { DAY } from '../../src/platform/time.ts';
import { eventually } from '../support/eventually.ts';
import { ago, newCode, scratchFile, test, times } from '../support/fixtures.ts';

test('the cutover guide, followed beside an old system, loses and doubles no order', async ({
  startLive,
  onTestFinished,
}) => {
  // With no lookup, nothing but the guide's own steps stands between the two systems and a duplicate.
  const noFloor = { ERP_LOOKUP_URL: '', PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' };
  const fleet = await startLive({ env: noFloor, without: ['scheduler', 'upsert', 'dispatch', 'pied'] });
  const { pied, erp } = fleet;

  const oldSystem = await startListener(() => new Date());
  onTestFinished(oldSystem.stop);
  const oldSystemPolls = () => {
    for (const { code, payment } of pied.orders.values()) {
      if (payment.status === 'received' && erp.entriesOf(code).length === 0) erp.typeIn(code);
    }
  };
  oldSystem.onReceive = oldSystemPolls;
  pied.webhook.register(oldSystem.url);
  for (const code of times(60, newCode))
    pied.put(code, { ...PAID, orderCreated: ago(200 * DAY), lastUpdate: ago(199 * DAY) });
  const waiting = times(7, newCode);
  for (const code of waiting)
    await pied.save(code, { orderCreated: ago(20 * DAY), lastUpdate: ago(20 * DAY) });

  // Between any two steps an old order is paid, and a new one is paid at first sight.
  async function businessGoesOn() {
    await pied.pay(waiting.pop());
    await pied.pay(newCode());
  }

  // The steps are those of docs/orders/getting-started.md.
  // 5. Hold.
  await fleet.post('/v1/dispatch/hold', { reason: 'cutover' });
  const floor = ago(DAY);
  const stopWorkers = await fleet.runRoles(['scheduler', 'upsert', 'dispatch', 'pied']);
  await businessGoesOn();
  // 6. Backfill.
  expect((await fleet.vigia('poll', '--since', '2020-01-01')).code).toBe(0);
  await businessGoesOn();
  // 8. Move the webhook.
  pied.webhook.register(`${fleet.url}/webhooks/pied`);
  await businessGoesOn();
  oldSystemPolls();
  await businessGoesOn();
  // 9. Stop the old system, and poll.
  await oldSystem.stop();
  expect((await fleet.vigia('poll')).code).toBe(0);
  await businessGoesOn();
  // Then mark what it entered.
  const list = scratchFile(
    { onTestFinished },
    `Pedidos no ERP\r\nPedido;Situação\r\n${erp.ledger.map(({ code }) => `${code};Aberto`).join('\r\n')}`,
  );
  const entered = erp.ledger.length;
  const markEntered = async (...flags) =>
    JSON.parse((await fleet.vigia('mark-entered', list, '--json', ...flags)).stdout);
  await fleet.drain();
  expect(await markEntered('--dry-run')).toMatchObject({ codes: entered, marked: entered, notYetSeen: 0 });
  expect(await markEntered()).toMatchObject({ marked: entered, alreadyDelivered: 0 });
  await businessGoesOn();
  // 10. Set the floor.
  await stopWorkers();
  await fleet.runRoles(['scheduler', 'upsert', 'dispatch', 'pied'], {
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: floor,
  });
  // 11. Review the queue.
  await eventually(async () => expect((await fleet.get('/v1/orders?state=queued')).total).toBe(6));
  expect(erp.calls).toEqual([]);
  // Then release it.
  await fleet.post('/v1/dispatch/release');
  await businessGoesOn();

  await eventually(() =>
    expect(new Set(erp.ledger.map(({ code }) => code))).toEqual(new Set(pied.orders.keys())),
  );
  await fleet.drain();
  expect([erp.ledger.length, await fleet.openCases()]).toEqual([pied.orders.size, []]);
});
