import { userInfo } from 'node:os';
import { openRuntime } from '../src/calls/runtime.ts';
import { createLog } from '../src/platform/log.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { wire } from './wiring.ts';

/** Runs a short command against the stores. Its output is its own, so nothing is logged. */
export async function connected(work: (ctx: Runtime) => Promise<void>): Promise<void> {
  const ctx = await openRuntime(await wire(process.env), { log: createLog('silent'), poolSize: 1 });
  try {
    await ctx.ownership.settle();
    await work(ctx);
  } finally {
    await ctx.close();
  }
}

/** Who the history names for something done from a shell. */
export function shellOperator(): string {
  return `cli:${process.env.USER ?? userInfo().username}`;
}
