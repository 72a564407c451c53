import type { Settings } from '../platform/config/settings.ts';
import { type ContextOptions, openContext } from '../platform/context.ts';
import { appendLeftOver } from '../platform/journal/journal.ts';
import { describeError } from '../platform/text.ts';
import { SECOND, within } from '../platform/time.ts';
import type { Features } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Systems } from '../ports/systems.ts';
import { openHttp } from './http.ts';
import { shareStores } from './shared/share.ts';
import { openTurns } from './turns.ts';

/** What the environment amounts to. */
export interface Wiring {
  settings: Settings;
  systems: Systems;
  features: Features;
}

export async function openRuntime(
  { settings, systems, features }: Wiring,
  options: ContextOptions,
): Promise<Runtime> {
  const ctx = await openContext(settings, options);
  const http = openHttp(ctx.sleep);

  async function close(): Promise<void> {
    ctx.stopping.abort();
    await Promise.allSettled([systems.erp?.close?.()]);
    await Promise.allSettled([ctx.close(), within(SECOND, http.close())]);
  }

  let catchingUp: Promise<boolean> | undefined;

  function catchUp(): Promise<boolean> {
    catchingUp ??= features
      .catchUp(runtime)
      .catch((error: unknown) => {
        ctx.log.error({ reason: describeError(error) }, 'could not catch up with the journal');
        return false;
      })
      .finally(() => {
        catchingUp = undefined;
      });
    return catchingUp;
  }

  const runtime = { ...ctx, systems, features, http, inTurn: openTurns(), catchUp, close };
  shareStores(runtime, systems.erp);
  ctx.redis.on('ready', () => {
    // Redis may have come back empty, and must not stay unclaimed.
    const claimed = ctx.ownership.claim();
    // At once, since another process may be about to act on a database that has lost them.
    void Promise.allSettled([
      ctx.redis.doubt ? claimed.then(() => appendLeftOver(runtime)) : appendLeftOver(runtime),
    ]);
  });
  return runtime;
}
