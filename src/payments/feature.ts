import { reviewPaymentsHold } from '../cases/holds.ts';
import { HOLD_ACTIONS } from '../cases/labels.ts';
import { holdPosts } from '../cases/pages/posts.ts';
import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { keepingDeadlines } from './deadlines.ts';
import { watchingForgottenSales } from './forgotten/watch.ts';
import { PAYMENT_LABELS, STATEMENT_LABELS } from './labels.ts';
import { divergencesPage } from './pages/divergences.tsx';
import { paymentDetailPage } from './pages/payment.tsx';
import { paymentsPage } from './pages/payments.tsx';
import { applyTrialPost, paymentPosts } from './pages/posts.ts';
import { statementPage } from './pages/statement.tsx';
import { statementsPage } from './pages/statements.tsx';
import { mountUpload } from './pages/upload.ts';
import { mountWrongfulChargesCsv, wrongfulChargesPage } from './pages/wrongful-charges.tsx';
import { voiding } from './refunds/void.ts';
import { paymentRoutes } from './routes.ts';
import { followingNotices } from './sales/notifications.ts';
import { askingAboutPayments, charging } from './sales/work.ts';
import { reviewShopEvents, sendingShopEvents } from './send-shop-events.ts';
import { collectStatements } from './statements/daily.ts';
import { applyingUploads, reviewUploads } from './statements/overdue.ts';
import { statementRoutes } from './statements/routes.ts';
import { stockRoutes } from './stock/routes.ts';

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
  routes: [...paymentRoutes, ...stockRoutes, ...statementRoutes],
  pages: [
    { path: '/payments', view: paymentsPage },
    { path: '/payments/:id', view: paymentDetailPage },
    { path: '/statements', view: statementsPage },
    { path: '/statements/:id', view: statementPage },
    { path: '/divergences', view: divergencesPage },
    { path: '/wrongful-charges', view: wrongfulChargesPage },
  ],
  posts: [...paymentPosts, applyTrialPost, ...holdPosts('payments')],
  mounts: [mountUpload, mountWrongfulChargesCsv],
  menu: [
    { page: '/payments', name: ['Payments', 'Pagamentos'], place: 30 },
    { page: '/statements', name: ['Statements', 'Extratos'], place: 40 },
  ],
  labels: [
    PAYMENT_LABELS,
    STATEMENT_LABELS,
    { entity: 'payments', name: ['Payments', 'Pagamentos'], ...HOLD_ACTIONS },
  ],
};
