import { holdRoutes } from '../cases/hold-routes.ts';
import { holdReplay } from '../cases/holds.ts';
import { HOLD_ACTIONS } from '../cases/labels.ts';
import { holdPosts } from '../cases/pages/posts.ts';
import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { capturing } from './captures/capture.ts';
import { CAPTURE_DUE } from './captures/case.ts';
import { captureRoutes } from './captures/routes.ts';
import { PAYMENT_UNCHARGED } from './cases/uncharged.ts';
import { PAYMENT_ESCALATED, PAYMENT_UNRESOLVED } from './cases/unknown.ts';
import { DEADLINE_STUCK, deadlineMonitor, keepingDeadlines } from './deadlines.ts';
import { PAYMENTS_HELD, PAYMENTS_HOLD, paymentsHoldMonitor } from './hold.ts';
import { PAYMENT_LABELS, STATEMENT_LABELS } from './labels.ts';
import { summingDays } from './movements/sum-day.ts';
import { paymentsOfCases } from './pages/case-records.ts';
import { divergencesPage } from './pages/divergences.tsx';
import { partialCapturePost, partialRefundPost } from './pages/parts.tsx';
import { paymentDetailPage } from './pages/payment.tsx';
import { paymentsPage } from './pages/payments.tsx';
import { applyTrialPost, paymentPosts } from './pages/posts.ts';
import { statementPage } from './pages/statement.tsx';
import { statementsPage } from './pages/statements.tsx';
import { mountUpload } from './pages/upload.ts';
import { mountWrongfulChargesCsv, wrongfulChargesPage } from './pages/wrongful-charges.tsx';
import { REFUND_OVERDUE, REFUND_REFUSED, SALE_REVERSED } from './refunds/cases.ts';
import { voiding } from './refunds/void.ts';
import { paymentsReplay } from './replay.ts';
import { paymentRoutes } from './routes.ts';
import { ACQUIRER_UNREACHABLE, acquirerMonitor, SALE_MISMATCH } from './sales/cases.ts';
import { followingNotices } from './sales/notifications.ts';
import { askingAboutPayments, charging } from './sales/work.ts';
import { renewSearchTerms } from './search.ts';
import { SHOP_UNREACHABLE, sendingShopEvents, shopMonitor } from './send-shop-events.ts';
import { SHOP_TURNED_AWAY } from './shop-turned-away.ts';
import { collectStatements } from './statements/daily.ts';
import { STATEMENT_DIVERGENCE } from './statements/divergence-case.ts';
import { STATEMENT_MISSING, statementMonitor } from './statements/expected.ts';
import { applyingUploads, STATEMENT_STUCK, uploadMonitor } from './statements/overdue.ts';
import { statementRoutes } from './statements/routes.ts';
import { stockRoutes } from './stock/routes.ts';
import { PAYMENTS_WING } from './wing.ts';

export const payments: Feature = {
  wing: PAYMENTS_WING,
  work: [
    charging,
    capturing,
    askingAboutPayments,
    voiding,
    followingNotices,
    keepingDeadlines,
    sendingShopEvents,
    applyingUploads,
    summingDays,
    chore('statement', collectStatements),
  ],
  upkeep: [renewSearchTerms],
  cases: [
    REFUND_OVERDUE,
    PAYMENT_UNRESOLVED,
    PAYMENT_ESCALATED,
    PAYMENT_UNCHARGED,
    ACQUIRER_UNREACHABLE,
    SALE_MISMATCH,
    DEADLINE_STUCK,
    CAPTURE_DUE,
    REFUND_REFUSED,
    STATEMENT_DIVERGENCE,
    SALE_REVERSED,
    SHOP_UNREACHABLE,
    SHOP_TURNED_AWAY,
    PAYMENTS_HELD,
    STATEMENT_MISSING,
    STATEMENT_STUCK,
  ],
  monitors: [
    acquirerMonitor,
    deadlineMonitor,
    paymentsHoldMonitor,
    shopMonitor,
    statementMonitor,
    uploadMonitor,
  ],
  replays: [paymentsReplay, holdReplay(PAYMENTS_HOLD)],
  caseRecords: [paymentsOfCases],
  routes: [
    ...paymentRoutes,
    ...captureRoutes,
    ...stockRoutes,
    ...statementRoutes,
    ...holdRoutes(PAYMENTS_HOLD),
  ],
  pages: [
    { path: '/payments', view: paymentsPage },
    { path: '/payments/:id', view: paymentDetailPage },
    { path: '/statements', view: statementsPage },
    { path: '/statements/:id', view: statementPage },
    { path: '/divergences', view: divergencesPage },
    { path: '/wrongful-charges', view: wrongfulChargesPage },
  ],
  posts: [
    ...paymentPosts,
    partialCapturePost,
    partialRefundPost,
    applyTrialPost,
    ...holdPosts(PAYMENTS_HOLD),
  ],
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
