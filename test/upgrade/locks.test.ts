import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startDeployment } from './deployment.ts';
import { RELEASES } from './releases.ts';

const LONG_WAITS = "pg_locks where waitstart < now() - interval '500 ms'";

describe.for(RELEASES)('in an upgrade from release $name', (release) => {
  test.for([
    ['inbox', 'orders'],
    ['orders', 'inbox'],
    ['outbox', 'payments'],
  ])(
    'the migration does not deadlock with a worker that holds %s and goes on to %s',
    async ([held, next], { onTestFinished }) => {
      const deployment = await startDeployment(release);
      const worker = new pg.Client(deployment.env.DATABASE_URL);
      onTestFinished(() => worker.end().then(deployment.stop));
      await worker.connect();
      await worker.query(`begin; delete from ${held}`);

      const migration = deployment.vigia('migrate');
      await eventually(async () => (await deployment.count(LONG_WAITS)) > 0);
      await worker.query(`delete from ${next}; commit`);
      expect(await migration).toMatchObject({
        code: 0,
        stderr: expect.stringContaining(`Waiting for the table ${held}, which is in use.`),
      });
    },
  );
});
