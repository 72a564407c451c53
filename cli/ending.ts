import { constants } from 'node:os';
import { createSecrets, isSecretName } from '../src/adapters/erp/secrets.ts';
import { describeError } from '../src/platform/text.ts';

// However a process ends, it says why in one line. Only SIGKILL, and a crash of Node itself, leave no time for that.

export interface End {
  cause:
    | 'signal'
    | 'redis-refused'
    | 'uncaught-error'
    | 'unhandled-rejection'
    | 'nothing-left-to-run'
    | 'output-failed';
  exitCode: number;
  signal?: NodeJS.Signals;
  error?: { message: string; code: string | undefined; stack: string | undefined };
}

/** As a shell reports a process that this signal ended. */
export function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** Ends the process at once on an error that nothing caught, or on one of `signals`. It calls `tell` first. */
export function tellSuddenEnds(tell: (end: End) => void, signals: readonly NodeJS.Signals[] = []): void {
  function end(how: End): void {
    tell(how);
    // A shell stops its script only if the signal itself ended the command. Process 1 of a container ignores this.
    if (how.signal) process.removeAllListeners(how.signal).kill(process.pid, how.signal);
    process.exit(how.exitCode);
  }

  process.on('uncaughtException', (error, origin) => {
    const cause = origin === 'unhandledRejection' ? 'unhandled-rejection' : 'uncaught-error';
    end({ cause, exitCode: 1, error: withoutSecrets(error) });
  });
  // Every ordinary end calls `process.exit`, so this is a wait that nothing is left to finish.
  process.on('beforeExit', () => end({ cause: 'nothing-left-to-run', exitCode: 1 }));
  for (const signal of signals)
    process.on(signal, () => end({ cause: 'signal', exitCode: exitCodeOf(signal), signal }));
}

/** For a command, whose standard output is its result. */
export function printEnd({ cause, signal, error }: End): void {
  console.error(`vigia: ended early (${signal ?? cause})${error ? `: ${error.message}` : ''}`);
}

/** A result that was lost, as on a full disk, is a failure. A reader that has had enough, such as `head`, is not. */
export function failIfOutputFails(): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // EIO is a terminal that has gone, which SIGHUP tells of.
    if (error.code === 'EPIPE' || error.code === 'EIO') return;
    printEnd({ cause: 'output-failed', exitCode: 1, error: withoutSecrets(error) });
    process.exit(1);
  });
}

/**
 * Node would print all that is attached to the error, such as Postgres's failing row or a Redis command with its
 * password. Nobody has vetted the message either, so the secret settings are masked in it.
 */
export function withoutSecrets(thrown: unknown): NonNullable<End['error']> {
  const { keep, hide } = createSecrets();
  for (const [name, value = ''] of Object.entries(process.env))
    for (const secret of secretsIn(name, value)) keep(secret);
  const { code, stack } = Object(thrown) as Record<string, unknown>;
  const message = hide(thrown instanceof Error ? thrown.message : String(thrown));
  const frames = typeof stack === 'string' ? stack.match(/^ +at .*$/gm) : null;
  return {
    message: describeError(message || thrown),
    code: typeof code === 'string' ? code : undefined,
    stack: frames ? hide(frames.join('\n')) : undefined,
  };
}

function secretsIn(name: string, value: string): string[] {
  const parts = value.split(',').map((part) => part.trim());
  // `keep` takes only an HTTP URL apart.
  if (name.endsWith('_URL')) return parts.map((url) => url.replace(/^[\w+]+:/, 'https:'));
  if (name === 'OPERATORS') return parts.map((login) => login.slice(login.indexOf(':') + 1));
  // The shell's own PWD is no password.
  return isSecretName(name) && !/^(OLD)?PWD$/.test(name) ? [value, ...parts] : [];
}
