import { execFile } from 'node:child_process';
import { rename, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { query } from './databases.ts';
import { eventually } from './eventually.ts';

const valueOf = async ({ url }, expression) => (await query(url, `select ${expression} as value`))[0].value;
const dataOf = (server) => valueOf(server, "current_setting('data_directory')");

async function configure({ url }, settings) {
  for (const [name, value] of Object.entries(settings))
    await query(url, `alter system set ${name} = '${value}'`);
  await query(url, 'select pg_reload_conf()');
}

/**
 * Real ways for a database to go back. Each takes a copy of `primary`, which the fleet reaches through `relay`,
 * and gives the function that goes back to it. That one runs `whileDown`, and gives the server that then has the database.
 */
export const REWINDS = {
  async 'point-in-time recovery'({ primary, relay, atEnd }) {
    await configure(primary, { wal_keep_size: '1GB' });
    const base = await startPostgres({ replicaOf: primary.url });
    atEnd(base.remove);
    const data = await dataOf(base);
    await configure(base, {
      restore_command: `cp ${await dataOf(primary)}/pg_wal/%f %p`,
      recovery_target_name: 'copy',
      recovery_target_action: 'promote',
    });
    await base.stop();
    await rename(`${data}/standby.signal`, `${data}/recovery.signal`);
    await valueOf(primary, "pg_create_restore_point('copy')");
    return async (whileDown) => {
      await primary.stop();
      await whileDown?.();
      await base.start();
      await eventually(() => valueOf(base, 'not pg_is_in_recovery()'));
      relay.pointTo(base.url);
      return base;
    };
  },

  async 'promoting a replica that lags'({ primary, relay, atEnd }) {
    const replica = await startPostgres({ replicaOf: primary.url });
    atEnd(replica.remove);
    const written = await valueOf(primary, 'pg_current_wal_lsn()');
    await eventually(() => valueOf(replica, `pg_last_wal_replay_lsn() >= '${written}'`));
    await configure(replica, { primary_conninfo: '' });
    await eventually(() => valueOf(replica, 'not exists (select from pg_stat_wal_receiver)'));
    return async (whileDown) => {
      await primary.stop('SIGQUIT');
      await whileDown?.();
      await valueOf(replica, 'pg_promote()');
      relay.pointTo(replica.url);
      return replica;
    };
  },
};

/** Copies the server's files, as a disk's snapshot does. Going back to it changes no part of the database's identity. */
export async function snapshot({ primary }) {
  const data = await dataOf(primary);
  async function whileStopped(work) {
    await primary.stop();
    await work();
    await primary.start();
  }
  await whileStopped(() => promisify(execFile)('cp', ['-a', data, `${data}.copy`]));
  return (whileDown) =>
    whileStopped(async () => {
      await Promise.all([rm(data, { recursive: true }), whileDown?.()]);
      await rename(`${data}.copy`, data);
    });
}
