import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { startOauthErp } from '../contract/erps/oauth-server.ts';
import { pay } from '../support/connectors.ts';
import { query } from '../support/databases.ts';
import { finding, migratedAnew } from '../support/deployments.ts';
import { newCode, test, times } from '../support/fixtures.ts';

async function withErp(begin, onTestFinished, options) {
  const erp = await startOauthErp();
  onTestFinished(erp.stop);
  return { erp, fleet: await begin({ env: erp.settings, ...options }) };
}

const deliverOne = async (fleet) => fleet.orderReaches(await pay(fleet), 'delivered');

describe('the example for an ERP with OAuth', () => {
  test('still delivers after doctor and preview have renewed the token, and two workers create one customer', async ({
    startLive,
    onTestFinished,
  }) => {
    const { erp, fleet } = await withErp(startLive, onTestFinished, { without: ['dispatch'] });
    const codes = times(4, newCode);
    for (const code of codes)
      await fleet.pied.pay(code, { invoice: { razaoSocial: 'Cliente', cpf: '52998224725' } });
    await fleet.countReaches('orders', 'queued', 4);
    const doctor = await fleet.vigia('doctor');
    erp.expireSessions();
    const preview = await fleet.vigia('preview', codes[0]);
    expect([doctor.stdout, preview.stdout, erp.customers]).toEqual([
      expect.stringMatching(/ok +ERP lookup.*\nok +ERP request/),
      expect.stringContaining('(new customer)'),
      [],
    ]);

    erp.expireSessions();
    erp.newCustomers.always({ before: 200 });
    await fleet.post('/v1/dispatch/hold');
    await Promise.all(times(2, () => fleet.runRoles(['dispatch'], { ERP_CONCURRENCY: '1' })));
    await fleet.post('/v1/dispatch/release');
    await fleet.countReaches('orders', 'delivered', 4);
    expect([erp.ledger.length, erp.customers.length, erp.logins]).toEqual([4, 1, times(3, () => 'renewed')]);

    const shown = [doctor, preview, await fleet.order(codes[0]), fleet.logs()];
    expect(erp.secrets.filter((secret) => JSON.stringify(shown).includes(secret))).toEqual([]);
  });

  test('keeps its login when the database goes back, and when Redis is then lost', async ({
    start,
    onTestFinished,
  }) => {
    const { erp, fleet } = await withErp(start, onTestFinished);
    async function renew() {
      erp.expireSessions();
      await deliverOne(fleet);
      await fleet.drain();
    }
    await renew();
    const [{ version, value }] = await fleet.sql('select * from connector_store');
    await renew();
    await fleet.sql('update connector_store set version = $1, value = $2', version, value);
    await renew();
    await fleet.ctx.redis.del('vigia:connector-store');
    await renew();
    expect([erp.logins, erp.ledger[0].body.totalCents]).toEqual([times(4, () => 'renewed'), 1_090_050]);
  });

  test('does not give its login to the doctor of another deployment on the same Redis', async ({
    start,
    onTestFinished,
  }) => {
    const { erp, fleet } = await withErp(start, onTestFinished);
    await deliverOne(fleet);
    await fleet.drain();
    erp.expireSessions();

    const DATABASE_URL = await migratedAnew();
    const found = await finding('ERP lookup', { ...fleet.env, DATABASE_URL });
    expect([await query(DATABASE_URL, 'select key from connector_store'), erp.logins]).toEqual([
      [],
      ['renewed'],
    ]);
    expect(found).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining('belongs to another deployment'),
    });
  });

  test('says what to do once a new token was lost on its way, and takes a new authorization', async ({
    start,
    onTestFinished,
  }) => {
    const { erp, fleet } = await withErp(start, onTestFinished);
    erp.refreshes.plan(null, RESET_AFTER);
    const code = await pay(fleet);
    await fleet.caseOpens('order-stuck', code);
    expect([(await fleet.order(code)).lastAnswer, erp.logins]).toEqual([
      expect.stringContaining('authorize Vigia again and set the new ERP_REFRESH_TOKEN'),
      ['renewed', 'refused'],
    ]);
    await fleet.stopRoles();
    await fleet.runRoles(['dispatch', 'scheduler'], { ERP_REFRESH_TOKEN: erp.authorize() });
    await fleet.orderReaches(code, 'delivered');
  });
});
