import { sql } from 'kysely';
import { describe, expect, inject } from 'vitest';
import { openDatabase } from '../../src/platform/db/database.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { createDatabase, query } from '../support/databases.ts';
import { test, times, tradeFlows } from '../support/fixtures.ts';
import { PGBOUNCER, startPgBouncer } from '../support/pgbouncer.ts';

const UNUSUAL = {
  datestyle: 'SQL, DMY',
  timezone: 'Asia/Kathmandu',
  intervalstyle: 'sql_standard',
  bytea_output: 'escape',
  client_encoding: 'LATIN1',
  standard_conforming_strings: 'off',
  extra_float_digits: '-14',
  array_nulls: 'off',
  default_transaction_isolation: 'serializable',
  synchronous_commit: 'off',
  lock_timeout: '1ms',
  statement_timeout: '21s',
  idle_in_transaction_session_timeout: '22s',
  search_path: 'elsewhere',
};

const log = createLog('silent');

describe.for(['directly', 'through PgBouncer'])('a Postgres with unusual defaults, reached %s', (way) => {
  const isPooled = way !== 'directly';
  const it = test.skipIf(isPooled && !PGBOUNCER);

  /** An empty database. */
  async function prepare(onTestFinished, defaults = UNUSUAL) {
    const direct = await createDatabase(inject('postgresUrl'), 'template0');
    const name = new URL(direct).pathname.slice(1);
    const changes = Object.entries(defaults).map(
      ([setting, value]) => `alter database ${name} set ${setting} = '${value}'`,
    );
    await query(direct, ['create schema elsewhere', ...changes].join('; '));
    const bouncer = isPooled && (await startPgBouncer(direct));
    if (bouncer) onTestFinished(bouncer.stop);
    const url = bouncer ? bouncer.url : direct;
    const db = openDatabase({ url }, log, { size: 1 });
    onTestFinished(() => db.destroy());
    return { url, db };
  }

  const aloneAndInTransaction = async (db, statement) => [
    ...(await statement.execute(db)).rows,
    ...(await db.transaction().execute((tx) => statement.execute(tx))).rows,
  ];

  it('gives back each value as it was written', async ({ onTestFinished }) => {
    const { db } = await prepare(onTestFinished);
    const [time, bytes] = [new Date('2026-03-04T23:30:00.123Z'), Buffer.from([0, 92, 255])];
    const statement = sql`select ${time}::timestamptz as time, ${time}::timestamptz::date::text as day,
      interval '1 day 2 hours' as span, ${bytes}::bytea as bytes, ${'Conceição […]'}::text as words,
      length(${'ç'}::text) as letters, 'a\\nb' as literal, 1234.5678::float8 as fraction,
      (${['a', null]}::text[])[2] as absent`;
    const expected = {
      time,
      day: '2026-03-04',
      span: { days: 1, hours: 2 },
      bytes,
      words: 'Conceição […]',
      letters: 1,
      literal: 'a\\nb',
      fraction: 1234.5678,
      absent: null,
    };
    expect(await aloneAndInTransaction(db, statement)).toEqual([expected, expected]);
  });

  it("commits durably, and waits and isolates by Vigia's own rules", async ({ onTestFinished }) => {
    const { db } = await prepare(onTestFinished, { ...UNUSUAL, idle_session_timeout: '23s' });
    const expected = {
      synchronous_commit: 'on',
      transaction_isolation: 'read committed',
      lock_timeout: '0',
      statement_timeout: '10s',
      idle_in_transaction_session_timeout: '15s',
      idle_session_timeout: '0',
    };
    const statement = sql`
      select json_object_agg(name, current_setting(name)) as settings from unnest(${Object.keys(expected)}::text[]) as name`;
    expect(await aloneAndInTransaction(db, statement)).toEqual(times(2, () => ({ settings: expected })));
  });

  it('is migrated by three at once, in the schema that it chose, and then moves orders and payments', async ({
    startLive,
    onTestFinished,
  }) => {
    const { url } = await prepare(onTestFinished);
    const migrations = await Promise.all(times(3, () => migrate({ url }, log)));
    expect(migrations.filter((applied) => applied.length > 0)).toHaveLength(1);
    expect(await query(url, "select schemaname from pg_tables where tablename = 'orders'")).toEqual([
      { schemaname: 'elsewhere' },
    ]);

    const fleet = await startLive({ env: { DATABASE_URL: url } });
    await tradeFlows(fleet);
    expect((await fleet.get('/v1/orders?q=cliente')).items).toHaveLength(1);
    expect(await fleet.openCases()).toEqual([]);
    // Whoever else uses the server, or the pooler, keeps its defaults.
    expect(await query(url, 'show datestyle')).toEqual([{ DateStyle: 'SQL, DMY' }]);
  });

  it('takes no write if it is read-only by default, as a host makes it when the disk is full', async ({
    onTestFinished,
  }) => {
    const { db } = await prepare(onTestFinished, { default_transaction_read_only: 'on' });
    await expect(sql`create table written ()`.execute(db)).rejects.toThrow('read-only');
  });
});
