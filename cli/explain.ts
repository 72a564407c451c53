import { describeError } from '../src/platform/text.ts';

const UNDEFINED_TABLE = '42P01';

/** The one line with which a command fails. */
export function explain(error: unknown): string {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === UNDEFINED_TABLE) return 'The database has no schema, or an old one. Run: vigia migrate';
  // Redis and HTTP failures are put into words where they happen. A bare one is the database's.
  if (code === 'ECONNREFUSED' || syscall === 'getaddrinfo')
    return `Postgres is unreachable (${describeError(error)})`;
  return describeError(error);
}
