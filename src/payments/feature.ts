import { reviewPaymentsHold } from '../cases/holds.ts';
import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { keepingDeadlines } from './deadlines.ts';
import { watchingForgottenSales } from './forgotten/watch.ts';
import { voiding } from './refunds/void.ts';
import { followingNotices } from './sales/notifications.ts';
import { askingAboutPayments, charging } from './sales/work.ts';
import { reviewShopEvents, sendingShopEvents } from './send-shop-events.ts';
import { collectStatements } from './statements/daily.ts';
import { applyingUploads, reviewUploads } from './statements/overdue.ts';

export const payments: Feature = {
  work: [
    charging,
    askingAboutPayments,
    voiding,
    followingNotices,
    watchingForgottenSales,
    keepingDeadlines,
    sendingShopEvents,
    applyingUploads,
    chore('statement', collectStatements),
  ],
  upkeep: [reviewPaymentsHold, reviewShopEvents, reviewUploads],
};
