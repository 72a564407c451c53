import { openRuntime } from '../src/calls/runtime.ts';
import type { ContextOptions } from '../src/platform/context.ts';
import { createLog, standardOutput } from '../src/platform/log.ts';
import { SECOND, within } from '../src/platform/time.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { stopSignal } from '../workers/shutdown.ts';
import { wire } from './wiring.ts';

interface Service {
  stop: () => Promise<void>;
}

// Heroku sends SIGKILL 30 seconds after SIGTERM.
const DEADLINE = 27 * SECOND;

/** Runs a service until it is told to stop, then gives the work in flight its time to finish. */
export async function runService(
  pool: Pick<ContextOptions, 'poolSize'>,
  start: (ctx: Runtime) => Service | Promise<Service>,
): Promise<void> {
  const signalled = stopSignal();
  const wiring = await wire(process.env);
  const output = standardOutput();
  const log = createLog(wiring.settings.logLevel, output);
  const ctx = await openRuntime(wiring, { log, droppedLogLines: output.dropped, ...pool });
  const service = await start(ctx);

  log.info({ signal: await signalled }, 'stopping');
  try {
    await within(DEADLINE, service.stop()).catch(() => {
      throw new Error('Stopped with work unfinished; any call that was out will be asked about');
    });
    await ctx.close();
    log.info('stopped');
  } finally {
    // The last lines may never be read.
    setTimeout(() => process.exit(), SECOND / 2);
  }
}
