import { userInfo } from 'node:os';
import { type Context, openContext } from '../src/platform/context.ts';
import { createLog } from '../src/platform/log.ts';
import { loadSettings } from '../src/platform/settings.ts';

/** Runs a short command against the stores. Its output is its own, so nothing is logged. */
export async function connected(work: (ctx: Context) => Promise<void>): Promise<void> {
  const ctx = await openContext(loadSettings(process.env), { log: createLog('silent'), poolSize: 1 });
  try {
    await work(ctx);
  } finally {
    await ctx.close();
  }
}

/** Who the history names for something done from a shell. */
export function shellOperator(): string {
  return `cli:${process.env.USER ?? userInfo().username}`;
}
