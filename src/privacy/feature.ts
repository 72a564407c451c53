import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { applyRetention } from './retention.ts';

export const privacy: Feature = { work: [chore('retention', applyRetention)] };
