import { cases } from './cases/feature.ts';
import { orders } from './orders/feature.ts';
import { payments } from './payments/feature.ts';
import { compactCounts } from './platform/rows/state-counts.ts';
import type { Runtime } from './ports/runtime.ts';
import { privacy } from './privacy/feature.ts';
import { recovery } from './recovery/feature.ts';
import type { Feature } from './ports/feature.ts';
import { periodic } from './work/periodic.ts';
import { sweep } from './work/sweep.ts';
import type { Work } from './work/work.ts';

const FEATURES: Feature[] = [orders, payments, cases, recovery, privacy];

export function sweepAll(ctx: Runtime): Promise<void> {
  return sweep(ctx, WORK, [...FEATURES.flatMap(({ upkeep = [] }) => upkeep), compactCounts]);
}

/** Every kind of due work. */
export const WORK: Work[] = [
  periodic('sweep', ({ timings }) => timings.sweep.interval, sweepAll),
  ...FEATURES.flatMap(({ work = [] }) => work),
];
