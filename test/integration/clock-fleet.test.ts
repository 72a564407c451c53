import { describe, expect, inject } from 'vitest';
import { LOST_ANSWER } from '../../sandbox/faults.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { newCode, test, tradeFlows } from '../support/fixtures.ts';
import { startFleet } from '../support/fleet.ts';
import { usedDatabase } from '../support/used-databases.ts';

describe('the fleet on which the other tests run', () => {
  test('times a call out by its own clock, and not before', async ({ start }) => {
    const fleet = await start({ env: { ERP_TIMEOUT: '5m', ERP_LOOKUP_URL: '', PIED_API_TOKEN: '' } });
    const code = newCode();
    fleet.erp.inserts.plan(code, LOST_ANSWER);
    await fleet.pied.save(code);
    await fleet.pied.pay(code);
    await fleet.advance(5 * MINUTE - 1000);
    expect((await fleet.order(code)).state).toBe('sending');
    await fleet.advance(2000);
    expect((await fleet.order(code)).state).toBe('escalated');
  });

  test('gives up a wait that cannot come true, and says what it saw', async ({ start }) => {
    const fleet = await start();
    const code = newCode();
    await fleet.pied.save(code);
    await expect(fleet.orderReaches(code, 'delivered')).rejects.toThrow(/after 60 s.*"state":"captured"/);
  });

  test('fails the next wait when a job throws', async ({ start }) => {
    const fleet = await start();
    await fleet.sql('alter table outbox rename to gone');
    await expect(fleet.advance(2000)).rejects.toThrow(/The job "\w+" failed.*outbox/);
  });

  test('leaves no row for the next fleet that takes its database', async () => {
    const postgresUrl = inject('postgresUrl');
    async function contents() {
      const { url, sql, remove } = await usedDatabase(postgresUrl);
      const [{ data }] = await sql("select schema_to_xml('public', true, false, '')::text as data");
      await remove();
      return { url, data };
    }
    const before = await contents();
    const fleet = await startFleet({ postgresUrl });
    await tradeFlows(fleet).finally(fleet.stop);
    expect([fleet.env.DATABASE_URL, await contents()]).toEqual([before.url, before]);
  });
});
