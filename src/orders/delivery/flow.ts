import type { Flow } from '../../calls/breaker.ts';
import { readFlow } from '../../calls/breaker-store.ts';
import { isPaused } from '../../calls/pause.ts';
import type { Context } from '../../platform/context.ts';
import { ERP_LIMIT } from '../../ports/erp.ts';

export const isErpPaused = (ctx: Context): Promise<boolean> => isPaused(ctx, ERP_LIMIT);

/** Whether orders are being sent: by the breaker of inserts, and by any wait that the ERP has asked for. */
export async function readDispatchFlow(ctx: Context): Promise<Flow> {
  const flow = await readFlow(ctx.db, 'inserts', ctx.now());
  return flow !== 'held' && (await isErpPaused(ctx)) ? 'paused' : flow;
}
