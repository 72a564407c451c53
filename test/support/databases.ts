import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';

export async function query(url, text, values = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

const SYNTAX_ERROR = '42601';

const named = (serverUrl, name) => new URL(`/${name}`, serverUrl).href;

export async function prepareTemplate(serverUrl) {
  await query(serverUrl, 'create database migrated');
  await migrate({ url: named(serverUrl, 'migrated') }, createLog('silent'));
}

export async function createDatabase(serverUrl, template = 'migrated') {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  const create = `create database ${name} template ${template}`;
  // Twice as quick for a small database. Before Postgres 15 it is the only way, and has no name.
  await query(serverUrl, `${create} strategy file_copy`).catch((error) => {
    if (error.code !== SYNTAX_ERROR) throw error;
    return query(serverUrl, create);
  });
  return named(serverUrl, name);
}

/** `sql` gives the rows of a statement. `remove` closes its connections, and then calls `end`. */
export function connectTo(url, end) {
  const pool = new pg.Pool({ connectionString: url, max: 2 }).on('error', () => {});
  return {
    url,
    sql: async (text, ...values) => (await pool.query(text, values)).rows,
    remove: () => pool.end().then(end),
  };
}

export async function newDatabase(serverUrl) {
  const url = await createDatabase(serverUrl);
  return connectTo(url, () =>
    query(serverUrl, `drop database ${new URL(url).pathname.slice(1)} with (force)`),
  );
}

/** Stops a server's processes where they stand, as a hung disk would. Gives the function that thaws them. */
export async function freezePostgres(postgres) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  process.kill(postgres.pid(), 'SIGSTOP');
  const { rows } = await client.query('select pid from pg_stat_activity where pid <> pg_backend_pid()');
  await client.end();
  const signalAll = (signal) => {
    for (const pid of [postgres.pid(), ...rows.map((row) => row.pid)]) process.kill(pid, signal);
  };
  signalAll('SIGSTOP');
  return () => signalAll('SIGCONT');
}
