import { sql } from 'kysely';
import { expect, inject, test } from 'vitest';
import { openDatabase } from '../../src/platform/db/database.ts';
import { PREPARED } from '../../src/platform/db/rows.ts';
import { createLog } from '../../src/platform/log.ts';
import { createDatabase, query } from '../support/databases.ts';
import { times } from '../support/fixtures.ts';

async function connect(onTestFinished) {
  const url = await createDatabase(inject('postgresUrl'));
  const db = openDatabase({ url }, createLog('silent'), { size: 1 });
  onTestFinished(() => db.destroy());
  const countPrepared = async () => (await sql`select from pg_prepared_statements`.execute(db)).rows.length;
  return { url, db, countPrepared };
}

test('a prepared statement goes on working after a later migration adds a column to its table', async ({
  onTestFinished,
}) => {
  const { url, db, countPrepared } = await connect(onTestFinished);
  const read = async () =>
    (await sql`${PREPARED} select * from breakers where name = ${'inserts'}`.execute(db)).rows[0];
  await read();
  expect(await countPrepared()).toBe(1);
  await query(url, 'alter table breakers add column later integer default 7');
  expect([await read(), await read()]).toMatchObject([{ later: 7 }, { later: 7 }]);
});

test('a connection keeps a bounded number of them, and still runs the rest', async ({ onTestFinished }) => {
  const { db, countPrepared } = await connect(onTestFinished);
  const answers = await Promise.all(
    times(100, (index) => sql`${PREPARED} select ${sql.lit(index)} as n`.execute(db)),
  );
  expect([answers.at(-1).rows, await countPrepared()]).toEqual([[{ n: 99 }], 64]);
});
