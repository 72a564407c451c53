import type { Feature } from '../ports/feature.ts';
import { askingAboutOrders, sendingOrders } from './delivery/work.ts';
import { countWebhookHours } from './inbox/hours.ts';
import { nudgeOverdueEvents, reviewInbox } from './inbox/overdue.ts';
import { closeCasesOfReadEvents } from './inbox/reprocess.ts';
import { tendSpool, unspooling } from './inbox/spool.ts';
import { forgetOldCalls } from './intake/budget.ts';
import { fetching } from './intake/fetch.ts';
import { normalizing, upserting } from './intake/normalize.ts';
import { readingPages } from './intake/read-page.ts';
import { reviewOrders } from './overdue.ts';
import { polling } from './watchdog/cadence.ts';
import { watching } from './watchdog/watch.ts';

export const orders: Feature = {
  work: [
    unspooling,
    normalizing,
    upserting,
    fetching,
    readingPages,
    sendingOrders,
    askingAboutOrders,
    polling,
    watching,
  ],
  upkeep: [
    nudgeOverdueEvents,
    reviewOrders,
    reviewInbox,
    closeCasesOfReadEvents,
    tendSpool,
    forgetOldCalls,
    countWebhookHours,
  ],
};
