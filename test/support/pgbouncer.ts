import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { daemon, freePort } from '../../sandbox/stores/daemon.ts';
import { homeFolder, postgresUser } from '../../sandbox/stores/home.ts';
import { findProgram } from './processes.ts';

export const PGBOUNCER = findProgram('pgbouncer');

/** Real PgBouncer in transaction mode, with so few server connections that sessions are shared at once. */
export async function startPgBouncer(postgresUrl) {
  const { port: target, username, password } = new URL(postgresUrl);
  const [folder, port] = [await mkdtemp(join(homeFolder(), 'pgbouncer-')), await freePort()];
  await chmod(folder, 0o755);
  await writeFile(join(folder, 'users'), `"${username}" "${password}"\n`);
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${target}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = plain',
    'auth_file = users',
    'pool_mode = transaction',
    'default_pool_size = 4',
  ];
  await writeFile(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  const server = daemon([PGBOUNCER, 'pgbouncer.ini'], /process up/, { ...postgresUser(), cwd: folder });
  await server.start();
  return {
    url: Object.assign(new URL(postgresUrl), { port }).href,
    stop: () => server.stop('SIGKILL').then(() => rm(folder, { recursive: true })),
  };
}
