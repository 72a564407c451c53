import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { checkEachMorning } from './check.ts';
import { proofHeadlines } from './headlines.ts';
import { checkPost, mountErpExport } from './pages/posts.ts';
import { proofPage } from './pages/proof.tsx';
import { rowsPage } from './pages/rows.tsx';
import { proofRoutes } from './routes.ts';
import { PROOF_LABELS } from './words.ts';

export const proof: Feature = {
  work: [chore('proof', checkEachMorning)],
  headlines: [proofHeadlines],
  routes: proofRoutes,
  pages: [
    { path: '/proof', view: proofPage },
    { path: '/proof/rows', view: rowsPage },
  ],
  posts: [checkPost],
  mounts: [mountErpExport],
  menu: [{ page: '/proof', name: PROOF_LABELS.name, place: 45 }],
  labels: [PROOF_LABELS],
};
