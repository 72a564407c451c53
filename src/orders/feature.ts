import { HOLD_ACTIONS } from '../cases/labels.ts';
import { holdPosts } from '../cases/pages/posts.ts';
import type { Feature } from '../ports/feature.ts';
import { bulkRoute } from './bulk.ts';
import { askingAboutOrders, sendingOrders } from './delivery/work.ts';
import { countWebhookHours } from './inbox/hours.ts';
import { nudgeOverdueEvents, reviewInbox } from './inbox/overdue.ts';
import { closeCasesOfReadEvents, reprocessRoute } from './inbox/reprocess.ts';
import { tendSpool, unspooling } from './inbox/spool.ts';
import { forgetOldCalls } from './intake/budget.ts';
import { fetching } from './intake/fetch.ts';
import { normalizing, upserting } from './intake/normalize.ts';
import { readingPages } from './intake/read-page.ts';
import { pollRoute } from './intake/routes.ts';
import { EVENT_LABELS, ORDER_LABELS, POLL_LABELS } from './labels.ts';
import { reviewOrders } from './overdue.ts';
import { bulkPage } from './pages/bulk.tsx';
import { bulkPosts } from './pages/bulk-posts.ts';
import { eventPage } from './pages/event.tsx';
import { eventsPage } from './pages/events.tsx';
import { mountOrderPage } from './pages/order.tsx';
import { ordersPage } from './pages/orders.tsx';
import { orderPosts, pollPost, reprocessPost } from './pages/posts.ts';
import { orderRoutes } from './routes.ts';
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
  routes: [...orderRoutes, bulkRoute, pollRoute, reprocessRoute],
  pages: [
    { path: '/orders', view: ordersPage },
    { path: '/bulk', view: bulkPage },
    { path: '/events', view: eventsPage },
    { path: '/events/:id', view: eventPage },
  ],
  posts: [...orderPosts, ...bulkPosts, reprocessPost, pollPost, ...holdPosts('dispatch')],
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
