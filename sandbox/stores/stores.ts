import { execFile, type PromiseWithChild } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, daemon, freePort } from './daemon.ts';
import { homeFolder, postgresUser } from './home.ts';
import { ensurePrograms } from './programs.ts';

/** A private server on loopback, with a password of its own. */
interface Store extends Daemon {
  url: string;
  /** Stops it and deletes its data. */
  remove: () => Promise<void>;
}

// No PG* variable of the caller's may reach the private server, and its messages must be in English.
const env = { PATH: process.env.PATH, LC_ALL: 'C' };

interface PostgresOptions {
  /** Without it there is no fsync, which only a power cut would notice. */
  durable?: boolean;
  /** The URL of a server of which this one is a streaming replica, until `pg_promote()`. */
  replicaOf?: string;
  /** The folder in which it makes its own. */
  home?: string;
  /** More of the server's own settings. */
  settings?: Record<string, string | number>;
}

export async function startPostgres({
  durable = false,
  replicaOf,
  home = homeFolder(),
  settings: more = {},
}: PostgresOptions = {}): Promise<Store> {
  const programs = ensurePrograms();
  const folder = await mkdtemp(join(home, 'postgres-'));
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  const [port, password, user] = [
    await freePort(),
    replicaOf ? new URL(replicaOf).password : randomUUID(),
    postgresUser(),
  ];
  await writeFile(passwordFile, password);
  for (const path of [folder, passwordFile]) await chown(path, user.uid ?? -1, user.gid ?? -1);

  const options = { ...user, env, cwd: folder };
  const layout = [
    '--username=vigia',
    '--auth=password',
    `--pwfile=${passwordFile}`,
    '--encoding=UTF8',
    '--no-locale',
  ];
  const [program = '', ...args] = replicaOf
    ? ['pg_basebackup', `--dbname=${replicaOf}`, '--write-recovery-conf', '--checkpoint=fast']
    : ['initdb', ...layout];
  await promisify(execFile)(
    join(programs.postgres, program),
    [...args, '--no-sync', `--pgdata=${data}`],
    options,
  );

  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=300',
    `fsync=${durable}`,
    ...Object.entries(more).map(([name, value]) => `${name}=${value}`),
  ];
  const command = [
    join(programs.postgres, 'postgres'),
    '-D',
    data,
    ...settings.flatMap((setting) => ['-c', setting]),
  ];
  const server = daemon(command, /ready to accept (read-only )?connections/, options);
  return started(server, `postgres://vigia:${password}@127.0.0.1:${port}/postgres`, folder);
}

/** Takes a backup with `pg_dump`. Gives the function that puts the database back to it, with `pg_restore`. */
export async function backUp(url: string): Promise<() => Promise<void>> {
  const run = (program: string, args: string[]): PromiseWithChild<{ stdout: Buffer }> =>
    promisify(execFile)(join(ensurePrograms().postgres, program), [`--dbname=${url}`, ...args], {
      // Web stays up here, and may deadlock with the restore. Its statement must be the one to give way.
      env: { ...env, PGOPTIONS: '-c deadlock_timeout=60s' },
      encoding: 'buffer',
      maxBuffer: Infinity,
    });
  const { stdout: dump } = await run('pg_dump', ['--format=custom']);
  return async () => {
    const restoring = run('pg_restore', ['--clean', '--if-exists', '--single-transaction', '--no-owner']);
    restoring.child.stdin?.end(dump);
    await restoring;
  };
}

interface RedisOptions {
  /** The URL of a server that this one follows, until `REPLICAOF NO ONE`. */
  replicaOf?: string;
  /** More lines of the server's own settings. */
  settings?: string[];
}

export async function startRedis({ replicaOf, settings: more = [] }: RedisOptions = {}): Promise<Store> {
  const programs = ensurePrograms();
  const folder = await mkdtemp(join(homeFolder(), 'redis-'));
  const primary = replicaOf ? new URL(replicaOf) : undefined;
  const [port, password] = [await freePort(), primary?.password ?? randomUUID()];
  const settings = [
    `port ${port}`,
    'bind 127.0.0.1',
    `requirepass ${password}`,
    `masterauth ${password}`,
    'repl-diskless-sync-delay 0',
    ...(primary ? [`replicaof 127.0.0.1 ${primary.port}`] : []),
    'appendonly yes',
    'save ""',
    'maxmemory-policy noeviction',
    ...more,
  ];
  await writeFile(join(folder, 'redis.conf'), settings.join('\n'));
  const server = daemon([programs.redis, 'redis.conf'], /Ready to accept connections/, { env, cwd: folder });
  return started(server, `redis://:${password}@127.0.0.1:${port}`, folder);
}

async function started(server: Daemon, url: string, folder: string): Promise<Store> {
  async function remove(): Promise<void> {
    await server.stop();
    await rm(folder, { recursive: true, force: true });
  }
  await server.start().catch(async (error: unknown) => {
    await remove();
    throw error;
  });
  return { ...server, url, remove };
}
