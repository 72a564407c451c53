import type { CaseKind } from '../cases/kind.ts';
import type { Monitor } from '../cases/monitor.ts';
import type { CaseRecords } from '../cases/pages/cards.tsx';
import type { Labels } from '../platform/history/labels.ts';
import type { Route } from '../platform/http/route.ts';
import type { Post } from '../ui/form.ts';
import type { Mount } from '../ui/kit.ts';
import type { MenuItem, Page, SearchBox } from '../ui/page.ts';
import type { Upkeep } from '../work/sweep.ts';
import type { Work } from '../work/work.ts';
import type { Runtime } from './runtime.ts';

/** The lists of every feature, joined. Code in any folder reads them from `ctx.features`, and so imports no feature. */
export interface Features {
  work: Work[];
  upkeep: Upkeep[];
  cases: CaseKind[];
  monitors: Monitor[];
  caseRecords: CaseRecords[];
  /** Of the API. */
  routes: Route<Runtime>[];
  pages: Page[];
  posts: Post[];
  mounts: Mount[];
  menu: MenuItem[];
  searchBoxes: SearchBox[];
  labels: Labels[];
}

/** What one feature adds to Vigia. */
export type Feature = Partial<Features>;
