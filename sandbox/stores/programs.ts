import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { homeFolder, isRoot } from './home.ts';

interface Programs {
  /** The folder that holds `initdb` and `postgres`. */
  postgres: string;
  redis: string;
}

// The package names are the same on conda-forge and in Debian.
const PACKAGES = { postgres: 'postgresql', redis: 'redis-server' };

/** Finds Postgres and Redis on this machine, and installs whichever is missing. */
export function ensurePrograms(): Programs {
  const prefix = join(homeFolder(), 'programs');
  const missing = (): string[] => {
    const found = findPrograms(prefix);
    return (['postgres', 'redis'] as const).filter((name) => !found[name]).map((name) => PACKAGES[name]);
  };

  for (const install of [withConda, withApt]) {
    if (missing().length > 0) install(missing(), prefix);
  }
  if (missing().length > 0)
    throw new Error(`Could not install ${missing().join(' and ')}. Run: ${commandFor(missing())}`);
  return findPrograms(prefix) as Programs;
}

function findPrograms(prefix: string): Partial<Programs> {
  // Debian keeps the server's programs off the PATH, in a folder for each major version.
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [join(prefix, 'bin'), ...versions.map((version) => join(debian, version, 'bin'))];
  const postgres = which(['postgres'], folders);
  return {
    postgres: postgres && dirname(realpathSync(postgres)),
    redis: which(['redis-server', 'valkey-server'], folders),
  };
}

function which(names: string[], moreFolders: string[] = []): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...moreFolders].filter(Boolean);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

function withConda(packages: string[], prefix: string): void {
  const conda = which(['micromamba', 'mamba', 'conda']);
  if (!conda) return;
  console.error(`Installing ${packages.join(' and ')} from conda-forge into ${prefix}…`);
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  run(conda, [
    verb,
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
}

function withApt(packages: string[]): void {
  if (!isRoot() || !which(['apt-get'])) return;
  console.error(`Installing ${packages.join(' and ')} with apt…`);
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...packages]);
}

function run(program: string, args: string[]): void {
  spawnSync(program, args, {
    stdio: ['ignore', 'ignore', 2],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

function commandFor(packages: string[]): string {
  if (process.platform === 'darwin')
    return `brew install ${packages.join(' ').replace('redis-server', 'redis')}`;
  return `sudo apt-get install ${packages.join(' ')}`;
}
