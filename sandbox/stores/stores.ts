import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, daemon, freePort } from './daemon.ts';
import { homeFolder, postgresUser } from './home.ts';
import { ensurePrograms } from './programs.ts';

/** A private server on loopback, with a password of its own. */
export interface Store extends Daemon {
  url: string;
  /** Stops it and deletes its data. */
  remove: () => Promise<void>;
}

// No PG* variable of the caller's may reach the private server, and its messages must be in English.
const env = { PATH: process.env.PATH, LC_ALL: 'C' };

/** Without `durable` it skips fsync, which only a power cut would notice. */
export async function startPostgres({ durable = false } = {}): Promise<Store> {
  const programs = ensurePrograms();
  const folder = await mkdtemp(join(homeFolder(), 'postgres-'));
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  const [port, password, user] = [await freePort(), randomUUID(), postgresUser()];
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
  await promisify(execFile)(join(programs.postgres, 'initdb'), [...layout, '--no-sync', data], options);

  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=300',
    `fsync=${durable}`,
  ];
  const command = [
    join(programs.postgres, 'postgres'),
    '-D',
    data,
    ...settings.flatMap((setting) => ['-c', setting]),
  ];
  const server = daemon(command, /ready to accept connections/, options);
  return started(server, `postgres://vigia:${password}@127.0.0.1:${port}/postgres`, folder);
}

export async function startRedis(): Promise<Store> {
  const programs = ensurePrograms();
  const folder = await mkdtemp(join(homeFolder(), 'redis-'));
  const [port, password] = [await freePort(), randomUUID()];
  const settings = [
    `port ${port}`,
    'bind 127.0.0.1',
    `requirepass ${password}`,
    'appendonly yes',
    'save ""',
    'maxmemory-policy noeviction',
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
