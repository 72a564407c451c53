import { once } from 'node:events';
import { openRuntime } from '../src/calls/runtime.ts';
import type { ContextOptions } from '../src/platform/context.ts';
import { createLog, standardOutput } from '../src/platform/log.ts';
import { describeError } from '../src/platform/text.ts';
import { SECOND, within } from '../src/platform/time.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { isAskedFor, stopSignal } from '../workers/shutdown.ts';
import { type End, exitCodeOf, tellSuddenEnds, withoutSecrets } from './ending.ts';
import { wire } from './wiring.ts';

interface Service {
  stop: () => Promise<void>;
}

// Heroku sends SIGKILL 30 seconds after SIGTERM.
const DEADLINE = 27 * SECOND;

/** Runs a service until it is told to stop or its Redis is refused, then gives the work in flight its time to finish. */
export async function runService(
  pool: Pick<ContextOptions, 'poolSize'>,
  start: (ctx: Runtime) => Service | Promise<Service>,
): Promise<void> {
  tellSuddenEnds((end) => logEnd(end, 'ended suddenly'));
  const signalled = stopSignal();
  const wiring = await wire(process.env);
  const output = standardOutput();
  const log = createLog(wiring.settings.logLevel, output);
  const ctx = await openRuntime(wiring, { log, droppedLogLines: output.dropped, ...pool });
  const { refusal } = ctx.ownership;
  const refused = once(refusal, 'abort').then(() => undefined);
  const service = await start(ctx);

  const signal = await Promise.race([signalled, refused]);
  log.info({ signal }, 'stopping');
  const [stopped] = await Promise.allSettled([within(DEADLINE, service.stop())]);
  if (!signal) {
    await ctx.close();
    logEnd({ cause: 'redis-refused', exitCode: 1 }, describeError(refusal.reason));
  } else if (stopped.status === 'fulfilled') {
    await ctx.close();
    logEnd({ cause: 'signal', signal, exitCode: isAskedFor(signal) ? 0 : exitCodeOf(signal) }, 'stopped');
  } else {
    const end = { cause: 'signal', signal, exitCode: 1, error: withoutSecrets(stopped.reason) } as const;
    logEnd(end, 'stopped with work unfinished; any call that was out will be asked about');
  }
  // The last lines may never be read.
  setTimeout(() => process.exit(), SECOND / 2);
}

/** Whatever `LOG_LEVEL` is. If nothing is reading the log, the line goes to standard error. */
function logEnd(end: End, message: string): void {
  const { stdout, stderr } = process;
  const log = createLog('info', stdout.writable && stdout.writableLength === 0 ? stdout : stderr);
  process.exitCode = end.exitCode;
  log[end.exitCode === 0 ? 'info' : 'fatal'](end, message);
}
