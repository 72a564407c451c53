import { type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import { describeError } from './text.ts';

export type Log = Logger;

/** What each log line and each span about an order or a payment says of it. It holds no personal data. */
export interface Subject {
  code?: string;
  payment?: string;
  purchaseId?: string;
  traceparent?: string | undefined;
}

interface LogOutput extends DestinationStream {
  dropped: () => number;
}

const MAX_UNREAD_BYTES = 1024 * 1024;

/**
 * Each line is written at once, so that a kill loses none. While nothing reads them, up to a megabyte
 * waits, and further lines are dropped and counted: a webhook must not wait for a log.
 */
export function standardOutput(): LogOutput {
  const { stdout } = process;
  let dropped = 0;
  stdout.on('error', () => dropped++);
  return {
    write(line) {
      if (stdout.writable && stdout.writableLength < MAX_UNREAD_BYTES) stdout.write(line);
      else dropped++;
    },
    dropped: () => dropped,
  };
}

export function createLog(level: string, output: DestinationStream = process.stdout): Log {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: withoutAttachments },
      mixin: (_fields, _level, log: Log & { subject?: Subject }) => ({ ...log.subject }),
    },
    output,
  );
}

/** Each line has the subject as it is by then. Unlike a child's bindings, it gives way to a line's own field of that name. */
export function logAbout(log: Log, subject: Subject): Log {
  return Object.assign(log.child({}), { subject });
}

// Postgres attaches the failing row to its errors, and ioredis the command with its arguments.
function withoutAttachments(error: NodeJS.ErrnoException): object {
  return { message: describeError(error), code: error.code, stack: error.stack };
}
