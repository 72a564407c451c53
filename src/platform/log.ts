import { type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import { describeError } from './text.ts';

export type Log = Logger;

export function createLog(level: string, destination?: DestinationStream): Log {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: withoutAttachments },
    },
    destination,
  );
}

// Postgres attaches the failing row to its errors, and ioredis the command with its arguments.
function withoutAttachments(error: NodeJS.ErrnoException): object {
  return { message: describeError(error), code: error.code, stack: error.stack };
}
