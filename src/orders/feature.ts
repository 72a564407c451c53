import { breakerMonitor } from '../cases/breaker-monitor.ts';
import { holdRoutes } from '../cases/hold-routes.ts';
import { holdReplay } from '../cases/holds.ts';
import { HOLD_ACTIONS } from '../cases/labels.ts';
import { holdPosts } from '../cases/pages/posts.ts';
import { reportedMonitor } from '../cases/reported.ts';
import type { Feature } from '../ports/feature.ts';
import { bulkRoute } from './bulk.ts';
import { ORDER_CHANGED } from './cases/changed.ts';
import { ORDER_DIFFERS } from './cases/differs.ts';
import { ORDER_DUPLICATE } from './cases/duplicate.ts';
import { ORDER_ESCALATED } from './cases/escalated.ts';
import { ORDER_MISSING } from './cases/missing.ts';
import { ORDER_PAID_AFTER_ERASURE } from './cases/paid-after-erasure.ts';
import { ORDER_REJECTED } from './cases/rejected.ts';
import { ORDER_STRANDED } from './cases/stranded.ts';
import { ORDER_STUCK } from './cases/stuck.ts';
import { checking } from './checks/check.ts';
import { ERP_UNREACHABLE, LOOKUP_UNTRUSTED } from './delivery/cases.ts';
import { askingAboutOrders, sendingOrders } from './delivery/work.ts';
import { DISPATCH_HELD, DISPATCH_HOLD } from './hold.ts';
import { countWebhookHours } from './inbox/hours.ts';
import { WEBHOOK_REFUSED } from './inbox/losses.ts';
import { INBOX_STUCK, inboxMonitor, nudgeOverdueEvents } from './inbox/overdue.ts';
import { closeCasesOfReadEvents, reprocessRoute } from './inbox/reprocess.ts';
import { tendSpool, unspooling } from './inbox/spool.ts';
import { EVENT_UNREADABLE } from './inbox/unreadable-case.ts';
import { forgetOldCalls } from './intake/budget.ts';
import { FILTER_IGNORED, PIED_UNREACHABLE, POLL_FAILING } from './intake/cases.ts';
import { fetching } from './intake/fetch.ts';
import { normalizing, upserting } from './intake/normalize.ts';
import { pollMonitor } from './intake/poll-monitor.ts';
import { readingPages } from './intake/read-page.ts';
import { pollRoute } from './intake/routes.ts';
import { EVENT_LABELS, ORDER_LABELS, POLL_LABELS } from './labels.ts';
import { reviewOrders } from './overdue.ts';
import { bulkPage } from './pages/bulk.tsx';
import { bulkPosts } from './pages/bulk-posts.ts';
import { ordersOfCases } from './pages/case-records.ts';
import { eventPage } from './pages/event.tsx';
import { eventsPage } from './pages/events.tsx';
import { mountOrderPage } from './pages/order.tsx';
import { ordersPage } from './pages/orders.tsx';
import { orderPosts, pollPost, reprocessPost } from './pages/posts.ts';
import { ordersReplay } from './replay.ts';
import { orderRoutes } from './routes.ts';
import { polling } from './watchdog/cadence.ts';
import { WEBHOOK_SILENCE } from './watchdog/silence-case.ts';
import { silenceMonitor, watching } from './watchdog/watch.ts';
import { ORDERS_WING } from './wing.ts';

export const orders: Feature = {
  wing: ORDERS_WING,
  work: [
    unspooling,
    normalizing,
    upserting,
    fetching,
    readingPages,
    sendingOrders,
    askingAboutOrders,
    checking,
    polling,
    watching,
  ],
  upkeep: [
    nudgeOverdueEvents,
    reviewOrders,
    closeCasesOfReadEvents,
    tendSpool,
    forgetOldCalls,
    countWebhookHours,
  ],
  cases: [
    ORDER_DUPLICATE,
    ORDER_MISSING,
    ORDER_DIFFERS,
    LOOKUP_UNTRUSTED,
    WEBHOOK_SILENCE,
    INBOX_STUCK,
    ERP_UNREACHABLE,
    ORDER_ESCALATED,
    ORDER_STUCK,
    ORDER_REJECTED,
    ORDER_STRANDED,
    ORDER_PAID_AFTER_ERASURE,
    WEBHOOK_REFUSED,
    POLL_FAILING,
    PIED_UNREACHABLE,
    ORDER_CHANGED,
    EVENT_UNREADABLE,
    FILTER_IGNORED,
    DISPATCH_HELD,
  ],
  monitors: [
    inboxMonitor,
    pollMonitor,
    silenceMonitor,
    reportedMonitor(FILTER_IGNORED),
    breakerMonitor(ERP_UNREACHABLE, 'inserts', 'erp'),
    breakerMonitor(LOOKUP_UNTRUSTED, 'lookups', 'erp'),
    breakerMonitor(PIED_UNREACHABLE, 'fetches', 'pied'),
  ],
  replays: [ordersReplay, holdReplay(DISPATCH_HOLD)],
  caseRecords: [ordersOfCases],
  routes: [...orderRoutes, bulkRoute, pollRoute, reprocessRoute, ...holdRoutes(DISPATCH_HOLD)],
  pages: [
    { path: '/orders', view: ordersPage },
    { path: '/bulk', view: bulkPage },
    { path: '/events', view: eventsPage },
    { path: '/events/:id', view: eventPage },
  ],
  posts: [...orderPosts, ...bulkPosts, reprocessPost, pollPost, ...holdPosts(DISPATCH_HOLD)],
  mounts: [mountOrderPage],
  menu: [
    { page: '/orders', name: ['Orders', 'Pedidos'], place: 20 },
    { page: '/events', name: ['Events', 'Eventos'], place: 50 },
  ],
  labels: [
    ORDER_LABELS,
    EVENT_LABELS,
    POLL_LABELS,
    { entity: 'dispatch', name: ['Sending to the ERP', 'Envio ao ERP'], ...HOLD_ACTIONS },
  ],
};
