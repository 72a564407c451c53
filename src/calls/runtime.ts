import type { Settings } from '../platform/config/settings.ts';
import { type ContextOptions, openContext } from '../platform/context.ts';
import { SECOND, within } from '../platform/time.ts';
import type { Features } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Systems } from '../ports/systems.ts';
import { openHttp } from './http.ts';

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
    await Promise.allSettled([ctx.close(), within(SECOND, http.close()), systems.erp?.close?.()]);
  }

  return { ...ctx, systems, features, http, close };
}
