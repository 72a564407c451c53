import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { inject } from 'vitest';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { createLog } from '../../src/platform/log.ts';
import { createDatabase } from './databases.ts';
import { vigia } from './processes.ts';

// Each gives the URL of another database, beside a fleet's own.

export async function migratedAnew() {
  const url = await createDatabase(inject('postgresUrl'), 'template0');
  await migrate({ url }, createLog('silent'));
  return url;
}

/** Takes a dump now. Gives the function that loads it into a new database. */
export function dumpFrom(url) {
  const run = (program, args, input) =>
    execFileSync(join(ensurePrograms().postgres, program), args, { input, maxBuffer: 2 ** 28 });
  const dump = run('pg_dump', ['--format=custom', `--dbname=${url}`]);
  return async (serverUrl = inject('postgresUrl')) => {
    const copy = await createDatabase(serverUrl, 'template0');
    run('pg_restore', ['--no-owner', '--single-transaction', `--dbname=${copy}`], dump);
    return copy;
  };
}

/** What `vigia doctor` says under one name. */
export async function finding(name, env) {
  const { stdout } = await vigia(['doctor', '--json'], env);
  return JSON.parse(stdout).checks.find((check) => check.name === name);
}
