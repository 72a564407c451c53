import type { Headlines } from '../cases/digest.ts';
import type { CaseKind } from '../cases/kind.ts';
import type { Monitor } from '../cases/monitor.ts';
import type { CaseRecords } from '../cases/pages/cards.tsx';
import type { Settings } from '../platform/config/settings.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Labels, Name } from '../platform/history/labels.ts';
import type { Route } from '../platform/http/route.ts';
import type { Entry } from '../platform/journal/entry.ts';
import type { Rewind } from '../platform/journal/gap.ts';
import type { Post } from '../ui/form.ts';
import type { Mount } from '../ui/kit.ts';
import type { MenuItem, Page, SearchBox } from '../ui/page.ts';
import type { Upkeep } from '../work/sweep.ts';
import type { Work } from '../work/work.ts';
import type { Runtime } from './runtime.ts';

/** The lists of every feature, joined. Code in any folder reads them from `ctx.features`, and so imports no feature. */
export interface Features {
  wings: Wing[];
  work: Work[];
  upkeep: Upkeep[];
  cases: CaseKind[];
  monitors: Monitor[];
  caseRecords: CaseRecords[];
  headlines: Headlines[];
  /** Of the API. */
  routes: Route<Runtime>[];
  pages: Page[];
  posts: Post[];
  mounts: Mount[];
  menu: MenuItem[];
  searchBoxes: SearchBox[];
  labels: Labels[];
  replays: Replay[];
  /** What `ctx.catchUp` does. */
  catchUp: (ctx: Runtime) => Promise<boolean>;
}

/** What one feature adds to Vigia. */
export type Feature = Partial<Omit<Features, 'catchUp' | 'wings'>> & { wing?: Wing };

/** A feature that an installation may do without. Its pages and menu items then go, and its routes and metrics stay. */
export interface Wing {
  /** Also the path of its list in the console. */
  name: string;
  title: Name;
  isOn: (settings: Settings) => boolean;
  /** The console still shows a wing that is off, if it has stored anything. */
  hasRecords: (db: Database) => Promise<boolean>;
}

/** How a feature puts back what its entries say. Its feature lists it. */
export interface Replay {
  kinds: string[];
  /** Takes a run of entries that the database lacks, oldest first. `tx.now` is the time of the last. */
  putBack(this: void, tx: Tx, entries: readonly Entry[], features: Features): Promise<void>;
  /** Runs once all entries are back, and before any other work. */
  finish?(this: void, tx: Tx, gap: Rewind): Promise<void>;
}
