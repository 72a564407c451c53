import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { describeError } from './text.ts';

export type Log = Logger;

/** Each line is written at once: pino's own buffer reorders the last lines at exit, and loses them to a kill. */
export function createLog(level: string, output: DestinationStream = destination({ sync: true })): Log {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: withoutAttachments },
    },
    output,
  );
}

// Postgres attaches the failing row to its errors, and ioredis the command with its arguments.
function withoutAttachments(error: NodeJS.ErrnoException): object {
  return { message: describeError(error), code: error.code, stack: error.stack };
}
