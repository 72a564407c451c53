import { openDatabase } from '../../src/platform/db/database.ts';
import { createLog } from '../../src/platform/log.ts';
import { newDatabase } from './databases.ts';

// Copying a database and warming its connections would cost more than the usual test. So a fleet takes one that an
// earlier fleet has used, with the same connections, and with every table and sequence put back as it was.

const spare = [];

// Any change to the schema rewrites a row of one of these.
const CATALOGS = ['pg_class', 'pg_attribute', 'pg_constraint', 'pg_trigger', 'pg_proc'];
const SCHEMA_VERSION = `select count(*) || ' ' || max(xmin::text::bigint) as version
  from (${CATALOGS.map((name) => `select xmin from ${name}`).join(' union all ')}) as catalogs`;

// Deleted rows stay in the files, where they would slow every later test.
const MAX_GROWTH = 4 * 2 ** 20;
const SIZE = 'select pg_database_size(current_database())::float8 as size';

/** Gives the SQL that puts the data back as it is now. */
async function wayBack(sql) {
  const steps = ['set local session_replication_role = replica'];
  for (const { tablename: table } of await sql(
    "select tablename from pg_tables where schemaname = 'public'",
  )) {
    const [{ rows }] = await sql(`select quote_literal(json_agg(each)) as rows from "${table}" as each`);
    steps.push(`delete from "${table}"`);
    if (rows)
      steps.push(`insert into "${table}" select * from json_populate_recordset(null::"${table}", ${rows})`);
  }
  for (const { name, last, first } of await sql(
    'select sequencename as name, last_value as last, start_value as first from pg_sequences',
  ))
    steps.push(`select setval('"${name}"', ${last ?? first}, ${last !== null})`);
  return steps.join(';');
}

async function openAnother(serverUrl) {
  const { url, sql, remove } = await newDatabase(serverUrl);
  const open = (options) => openDatabase({ url }, createLog('silent'), { size: 4, ...options });
  const pools = { web: open(), workers: open() };
  const measure = async () => (await sql(`select * from (${SCHEMA_VERSION}) as a, (${SIZE}) as b`))[0];
  const [atFirst, reset] = [await measure(), await wayBack(sql)];

  async function giveBack() {
    const { version, size } = await measure();
    if (version !== atFirst.version || size > atFirst.size + MAX_GROWTH)
      return Promise.all([pools.web.destroy(), pools.workers.destroy()]).then(remove);
    await sql(reset);
    spare.push({ serverUrl, database });
  }

  const database = { url, sql, pools, remove: giveBack };
  return database;
}

/** As `newDatabase`, with the `pools` through which web and the workers reach it. */
export function usedDatabase(serverUrl) {
  const index = spare.findLastIndex((each) => each.serverUrl === serverUrl);
  return index < 0 ? openAnother(serverUrl) : spare.splice(index, 1)[0].database;
}
