import type { Feature } from '../ports/feature.ts';
import { AUDIT_LABELS } from './labels.ts';
import { auditPage } from './page.tsx';
import { auditRoutes } from './routes.ts';

export const audit: Feature = {
  routes: auditRoutes,
  pages: [{ path: '/audit', view: auditPage }],
  menu: [{ page: '/audit', name: ['Audit', 'Auditoria'], place: 70 }],
  labels: AUDIT_LABELS,
};
