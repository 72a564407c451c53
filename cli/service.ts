import { type Context, openContext } from '../src/platform/context.ts';
import { createLog } from '../src/platform/log.ts';
import { loadSettings } from '../src/platform/settings.ts';
import { SECOND, within } from '../src/platform/time.ts';
import { stopSignal } from '../workers/shutdown.ts';

interface Service {
  stop: () => Promise<void>;
}

// Heroku sends SIGKILL 30 seconds after SIGTERM.
const DEADLINE = 27 * SECOND;

/** Runs a service until it is told to stop, then gives the work in flight its time to finish. */
export async function runService(
  poolSize: number,
  start: (ctx: Context) => Service | Promise<Service>,
): Promise<void> {
  const signalled = stopSignal();
  const settings = loadSettings(process.env);
  const log = createLog(settings.logLevel);
  const ctx = await openContext(settings, { log, poolSize });
  const service = await start(ctx);

  log.info({ signal: await signalled }, 'stopping');
  await within(DEADLINE, service.stop()).catch(() => {
    throw new Error('Stopped with work unfinished; any call that was out will be asked about');
  });
  await ctx.close();
  log.info('stopped');
}
