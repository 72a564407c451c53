import { audit } from './audit/feature.ts';
import { cases } from './cases/feature.ts';
import { health } from './health/feature.ts';
import { orders } from './orders/feature.ts';
import { payments } from './payments/feature.ts';
import type { Feature, Features } from './ports/feature.ts';
import type { Runtime } from './ports/runtime.ts';
import { privacy } from './privacy/feature.ts';
import { proof } from './proof/feature.ts';
import { recovery } from './recovery/feature.ts';
import { recover } from './recovery/recover.ts';
import { periodic } from './work/periodic.ts';
import { sweep } from './work/sweep.ts';
import type { Work } from './work/work.ts';

const ALL: Feature[] = [orders, payments, cases, proof, health, recovery, privacy, audit];

export function sweepAll(ctx: Runtime): Promise<void> {
  return sweep(ctx, ctx.features.work, ctx.features.upkeep);
}

/** Every kind of due work. */
export const WORK: Work[] = [
  periodic('sweep', ({ timings }) => timings.sweep.interval, sweepAll),
  ...ALL.flatMap(({ work = [] }) => work),
];

export const FEATURES: Features = {
  wings: ALL.flatMap(({ wing }) => wing ?? []),
  work: WORK,
  upkeep: ALL.flatMap(({ upkeep = [] }) => upkeep),
  cases: ALL.flatMap(({ cases = [] }) => cases),
  monitors: ALL.flatMap(({ monitors = [] }) => monitors),
  caseRecords: ALL.flatMap(({ caseRecords = [] }) => caseRecords),
  headlines: ALL.flatMap(({ headlines = [] }) => headlines),
  routes: ALL.flatMap(({ routes = [] }) => routes),
  pages: ALL.flatMap(({ pages = [], wing }) => pages.map((page) => ({ ...page, wing }))),
  posts: ALL.flatMap(({ posts = [] }) => posts),
  mounts: ALL.flatMap(({ mounts = [] }) => mounts),
  menu: ALL.flatMap(({ menu = [], wing }) => menu.map((item) => ({ ...item, wing }))),
  searchBoxes: ALL.flatMap(({ searchBoxes = [] }) => searchBoxes),
  labels: ALL.flatMap(({ labels = [] }) => labels),
  replays: ALL.flatMap(({ replays = [] }) => replays),
  catchUp: recover,
};
