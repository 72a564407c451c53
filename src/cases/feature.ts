import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { closingsReplay } from './close-by-hand.ts';
import { sendDigest } from './digest.ts';
import { CASE_LABELS } from './labels.ts';
import { casePage, casesPage } from './pages/cases.tsx';
import { newsPage } from './pages/news.tsx';
import { closePost } from './pages/posts.ts';
import { runMonitors } from './reconcile.ts';
import { remindOfCases } from './reminders.ts';
import { caseRoutes } from './routes.ts';
import { sendingAlerts } from './send-alerts.ts';

export const cases: Feature = {
  replays: [closingsReplay],
  work: [sendingAlerts, chore('digest', sendDigest)],
  upkeep: [runMonitors, remindOfCases],
  routes: caseRoutes,
  pages: [
    { path: '/cases', view: casesPage },
    { path: '/cases/:id', view: casePage },
    { path: '/news', view: newsPage },
  ],
  posts: [closePost],
  menu: [{ page: '/cases', name: ['Cases', 'Casos'], place: 60 }],
  labels: [CASE_LABELS],
};
