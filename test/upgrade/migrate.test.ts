import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { query } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { vigia } from '../support/processes.ts';
import { databaseOf } from './deployment.ts';
import { RELEASES } from './releases.ts';

const LONG_WAITS = `
  select from pg_locks join pg_stat_activity using (pid)
  where datname = current_database() and waitstart < now() - interval '500 ms'`;

const migrate = (url, program) =>
  vigia(['migrate'], { DATABASE_URL: url, REDIS_URL: 'redis://127.0.0.1:1' }, program);

describe.concurrent.for(RELEASES)('in an upgrade from release $name', (release) => {
  test.for([
    ['inbox', 'orders'],
    ['orders', 'inbox'],
    ['outbox', 'payments'],
  ])(
    'the migration does not deadlock with a worker that holds %s and goes on to %s',
    async ([held, next], { onTestFinished }) => {
      const url = await databaseOf(release);
      const worker = new pg.Client(url);
      onTestFinished(() => worker.end());
      await worker.connect();
      await worker.query(`begin; delete from ${held}`);

      const migration = migrate(url);
      await eventually(async () => (await query(url, LONG_WAITS)).length > 0);
      await worker.query(`delete from ${next}; commit`);
      expect(await migration).toMatchObject({
        code: 0,
        stderr: expect.stringContaining(`Waiting for the table ${held}, which is in use.`),
      });
    },
  );

  test('its migrate refuses the new schema, so a rollback stops there', async () => {
    const url = await databaseOf(release);
    expect(await migrate(url)).toMatchObject({ code: 0 });
    expect(await migrate(url, release.program)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/0\d\d-/),
    });
  });
});
