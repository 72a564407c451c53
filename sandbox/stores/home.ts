import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const isRoot = (): boolean => process.getuid?.() === 0;

/** Postgres will not run as root, so root runs it as `nobody`. */
export function postgresUser(): { uid?: number; gid?: number } {
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return isRoot() ? { uid: id('-u'), gid: id('-g') } : {};
}

/** The folder for the local stores' programs and data: `.vigia`, unless `nobody` could not reach it. */
export function homeFolder(): string {
  const folder = isRoot() && !isOpenToAll(process.cwd()) ? '/var/cache/vigia' : resolve('.vigia');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n');
  return folder;
}

function isOpenToAll(folder: string): boolean {
  return (
    (statSync(folder).mode & 0o001) !== 0 && (folder === dirname(folder) || isOpenToAll(dirname(folder)))
  );
}
