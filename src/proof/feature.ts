import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { checkEachMorning } from './check.ts';
import { proofHeadlines } from './headlines.ts';
import { proofRoutes } from './routes.ts';
import { PROOF_LABELS } from './words.ts';

export const proof: Feature = {
  work: [chore('proof', checkEachMorning)],
  headlines: [proofHeadlines],
  routes: proofRoutes,
  labels: [PROOF_LABELS],
};
