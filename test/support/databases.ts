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

const named = (serverUrl, name) => new URL(`/${name}`, serverUrl).href;

export async function prepareTemplate(serverUrl) {
  await query(serverUrl, 'create database migrated');
  await migrate({ url: named(serverUrl, 'migrated') }, createLog('silent'));
}

export async function createDatabase(serverUrl, template = 'migrated') {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(serverUrl, `create database ${name} template ${template}`);
  return named(serverUrl, name);
}

export async function dropDatabase(serverUrl, url) {
  await query(serverUrl, `drop database ${new URL(url).pathname.slice(1)} with (force)`);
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
